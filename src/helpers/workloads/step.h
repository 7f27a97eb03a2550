#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace workloads {

/// One phase of a run, such as "write size=4k count=1000". docs/sweep.md explains the keys.
struct Step {
    std::string kind;
    std::string name;
    std::string api = "posix";
    std::string layout = "own";
    std::string order = "forward";
    std::string sync_with = "fsync";
    std::string call;
    std::int64_t size = 1 << 20;
    std::int64_t count = 1;
    std::int64_t bytes = 0;
    std::int64_t files = 1;
    std::int64_t passes = 1;
    std::int64_t batch = 1;
    std::int64_t ranks = INT32_MAX;
    std::int64_t light = 0;
    std::int64_t shift = 0;
    std::int64_t sync = 0;
    std::int64_t reopen = 0;
    std::int64_t header = 0;
    std::int64_t aggregators = 0;
    /// For the probe, whose buffers and offsets are aligned. No plan can set it.
    bool bypasses_cache = false;

    [[nodiscard]] bool moves_data() const { return kind == "read" || kind == "write"; }
    [[nodiscard]] bool uses_mpi() const { return api == "mpiio" || api == "collective"; }
};

struct Place {
    std::int64_t rank = 0;
    std::int64_t ranks = 1;
};

/// Throws std::runtime_error for what it does not understand.
std::vector<Step> parse_steps(const std::vector<std::string>& texts);

/// Throws std::system_error, with errno, unless `is_done`.
void check(bool is_done, const std::string& subject);

} // namespace workloads
