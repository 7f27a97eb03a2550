#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/call.h"

namespace iosage::inline core {

struct Process {
    /// Empty if the trace does not say.
    std::string node;
    std::string application;
    /// The process id, or the rank where the trace has no other.
    std::int64_t id = 0;
    std::optional<std::int64_t> rank;
    /// The rank that it counts as, where several processes may count as one.
    std::optional<std::int64_t> effective_rank;
};

struct Thread {
    std::uint32_t process = 0;
    std::int64_t id = 0;
};

/// Numbers the files, calls, processes and threads that events refer to. Any thread may use it, under a lock,
/// so readers remember the numbers that they get. The numbers depend on the order of reading; results must not.
class Catalogue {
public:
    /// The number of the empty path.
    static constexpr std::uint32_t no_file = 0;

    Catalogue() { add_file(""); }

    /// Each returns the number that an equal entry has already, or else a new one.
    std::uint32_t add_file(std::string_view path);
    std::uint32_t add_call(std::string_view name, EventLayer layer);
    /// A process is its node and its id.
    std::uint32_t add_process(std::string_view node, std::int64_t id);
    std::uint32_t add_thread(std::uint32_t process, std::int64_t id);

    /// These may come at any time while the process's part is read.
    void set_rank(std::uint32_t process, std::int64_t rank);
    void set_effective_rank(std::uint32_t process, std::int64_t effective_rank);
    void set_application(std::uint32_t process, std::string_view name);

    /// The references stay valid.
    [[nodiscard]] const std::string& file(std::uint32_t number) const;
    [[nodiscard]] const Call& call(std::uint32_t number) const;
    [[nodiscard]] Thread thread(std::uint32_t number) const;
    [[nodiscard]] Process process(std::uint32_t number) const;

    /// All entries, by number.
    struct Entries {
        std::vector<std::string> files;
        std::vector<Call> calls;
        std::vector<Process> processes;
        std::vector<Thread> threads;
    };
    [[nodiscard]] Entries entries() const;

private:
    mutable std::mutex mutex_;
    std::deque<std::string> files_;
    std::deque<Call> calls_;
    std::vector<Process> processes_;
    std::vector<Thread> threads_;
    std::unordered_map<std::string_view, std::uint32_t> file_numbers_;
    std::map<std::pair<std::string, EventLayer>, std::uint32_t> call_numbers_;
    std::map<std::pair<std::string, std::int64_t>, std::uint32_t> process_numbers_;
    std::map<std::pair<std::uint32_t, std::int64_t>, std::uint32_t> thread_numbers_;
};

} // namespace iosage::inline core
