#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace iosage::explore {

/// What one process did in one time bin.
struct ProcessBin {
    std::uint32_t process = 0;
    std::uint32_t bin = 0;
    double bytes_read = 0;
    double bytes_written = 0;
    double seconds = 0;
    double calls = 0;
};

/// Activity by process and time, from events or from Darshan's heatmap.
struct Timeline {
    double bin_seconds = 0;
    std::size_t bins = 0;
    /// False for a heatmap, which has only bytes, and for calls without durations.
    bool has_seconds = false;
    /// Their names, in rank order.
    std::vector<std::string> processes;
    /// Sorted by bin and then by process, without empty ones.
    std::vector<ProcessBin> process_bins;
};

/// A stretch of I/O between two pauses.
struct Phase {
    double start = 0;
    double end = 0;
    double bytes_read = 0;
    double bytes_written = 0;
    std::size_t processes = 0;
};

/// A process that is still busy when most others have finished a phase.
struct Straggler {
    std::string process;
    std::size_t phases = 0;
    /// Summed over those phases: how long after the median process it finished.
    double late_seconds = 0;
};

struct Phases {
    std::vector<Phase> list;
    /// From one start to the next, if they recur evenly.
    std::optional<double> period_seconds;
    /// The latest first; at most ten.
    std::vector<Straggler> stragglers;
};

Phases find_phases(const Timeline& timeline);

/// "throughout the run", "from 12 s to 40 s", "in 6 phases of about 15 s, every 60 s"; empty without phases.
std::string describe_when(const Phases& phases, double run_seconds);

} // namespace iosage::explore
