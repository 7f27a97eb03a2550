#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace iosage::inline core {

struct Mount {
    std::string_view point;
    std::string_view type;
};

/// The job's file systems, kept as Darshan's "type<TAB>mount point" lines: most jobs list dozens and
/// a diagnosis asks about one or two.
class MountTable {
public:
    MountTable() = default;
    explicit MountTable(std::string_view lines) : lines_(lines) {}

    void add(Mount mount);
    /// Longest mount point first, without damaged lines.
    [[nodiscard]] std::vector<Mount> entries() const;
    [[nodiscard]] bool has_damaged_line() const;
    /// The longest mount point that the name starts with, as Darshan matches them.
    [[nodiscard]] std::optional<Mount> find(std::string_view file_name) const;

private:
    std::string lines_;
};

struct Job {
    std::string command;
    std::optional<std::int64_t> id;
    std::optional<std::int64_t> user_id;
    /// Unix time.
    std::optional<double> start_time;
    std::optional<double> end_time;
    std::optional<double> runtime_seconds;
    /// Above every record's rank.
    std::int64_t processes = 1;
    std::vector<std::pair<std::string, std::string>> metadata;
    MountTable mounts;
    /// Only traces have these: the hosts that did I/O, sorted, and the user's home folder.
    std::vector<std::string> nodes{};
    std::string home{};
    std::map<std::int64_t, std::string> node_of_rank{};
    /// Only our own traces have it. It is that of the first command that failed, or else 0.
    std::optional<std::int64_t> exit_status{};

    /// The command's first word, without its folder.
    [[nodiscard]] std::string_view program() const;
};

} // namespace iosage::inline core
