#pragma once

#include <memory>

#include "base/units.h"
#include "core/events.h"
#include "core/summarise/offset_tracker.h"

namespace iosage::inline core {

/// Sees the events of one part, on one thread.
class PartObserver {
public:
    PartObserver() = default;
    PartObserver(const PartObserver&) = delete;
    PartObserver& operator=(const PartObserver&) = delete;
    virtual ~PartObserver() = default;

    virtual void see(std::span<const Event> events, std::span<const Placement> placements) = 0;
    /// Other parts may be finishing at the same time.
    virtual void finish() = 0;
};

/// Makes the observer of a part, on the thread that reads it.
using ObserverSource = std::function<std::unique_ptr<PartObserver>(std::size_t part, const Catalogue& catalogue)>;

struct ScanResult {
    TraceInfo info;
    Catalogue::Entries names;
    EventSummary summary;
    bool is_cut_short = false;
    /// The trace's own, and one for each kind of damage.
    std::vector<std::string> warnings;
    StackSamples stacks;
    std::vector<RunSample> samples;

    [[nodiscard]] double runtime_seconds() const { return info.job.runtime_seconds.value_or(summary.span_seconds()); }
};

/// Reads all parts once, side by side, for any number of observers.
ScanResult scan(const Trace& trace, const std::vector<ObserverSource>& observers, unsigned threads);

struct ScannedPart {
    EventSummary summary;
    PartReport report;
};

/// The two steps of `scan`, for parts that are read in different processes.
ScannedPart scan_part(const Trace& trace, std::size_t part, Catalogue& catalogue,
                      const std::vector<ObserverSource>& observers);

/// Takes all parts in their order, as warnings name the first damage.
ScanResult join_parts(const TraceInfo& info, const std::vector<ScannedPart>& parts, const Catalogue& catalogue);

/// Each process's number in the job: its effective rank if all have one, its rank if all have different ones, and else
/// its place by node and id.
std::vector<std::int64_t> rank_processes(const std::vector<Process>& processes);

/// The greatest size in each of Darshan's classes but the last.
inline constexpr std::array<std::int64_t, 9> size_bin_edges{100,     KiB,      10 * KiB,  100 * KiB, MiB,
                                                            4 * MiB, 10 * MiB, 100 * MiB, GiB};
constexpr std::size_t size_bin_of(std::int64_t size) {
    std::size_t bin = 0;
    for (const std::int64_t edge : size_bin_edges) {
        bin += size > edge ? 1 : 0;
    }
    return bin;
}

} // namespace iosage::inline core
