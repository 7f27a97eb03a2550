#pragma once

#include <array>
#include <map>
#include <optional>

#include "base/numbering.h"
#include "fleet/job_reader.h"

namespace iosage::fleet {

/// A job's verdict, or why it has none: an earlier version has scanned it, or it came from a table.
enum class Standing : std::uint8_t { change, healthy, unexplained, incomplete, outdated, undiagnosed };
inline constexpr std::array<std::string_view, 5> standing_names{"change", "healthy", "unexplained", "incomplete",
                                                                "outdated"};

/// Which jobs of a store to look at.
struct Filter {
    /// Days, both included.
    std::optional<std::int64_t> since;
    std::optional<std::int64_t> until;
    /// Any of each list, with * and ? as in a shell.
    std::vector<std::string> users;
    std::vector<std::string> applications;
    std::vector<std::string> patterns;
    std::int64_t least_processes = 0;
    std::int64_t least_bytes = 0;
    /// Any of these `standing_names`.
    std::vector<std::string> verdicts{};

    [[nodiscard]] bool is_set() const;
    /// These columns of the jobs that pass, in the order of their keys.
    [[nodiscard]] sqlite::Statement select(const Store& store, std::string_view columns) const;
    /// The same for `read_jobs`.
    [[nodiscard]] JobQuery query(std::string columns) const;
    /// Of all jobs in its days and so many around them, with one more column: whether the job passes.
    [[nodiscard]] JobQuery query_with_history(std::string_view columns, std::int64_t days) const;
};

/// Replaces names with user_1, app_1 and so on, the commonest first. Without a store, it leaves them as they are.
class Aliases {
public:
    Aliases() = default;
    explicit Aliases(const Store& store);

    [[nodiscard]] bool hides() const { return hides_; }
    [[nodiscard]] std::string user(std::string_view name) const { return alias(users_, name); }
    [[nodiscard]] std::string application(std::string_view name) const { return alias(applications_, name); }
    [[nodiscard]] std::string file_system(const Numbering& mounts, std::uint32_t number) const;
    /// A row of `jobs` without its names, path and user id.
    void hide(sqlite::Row& job) const;

private:
    using Names = std::map<std::string, std::string, std::less<>>;

    [[nodiscard]] std::string alias(const Names& names, std::string_view name) const;

    bool hides_ = false;
    Names users_;
    Names applications_;
};

} // namespace iosage::fleet
