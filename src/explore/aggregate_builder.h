#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "explore/aggregate.h"
#include "summarise/scan.h"

namespace iosage {

struct Binning {
    /// Without it, the shortest power of two of a second that gives at most 1,024 periods.
    std::optional<Nanoseconds> width;
    /// Count each call wholly in the period of its middle, as WisIO does.
    bool whole_calls = false;
    /// Periods are doubled until the cells are no more than this.
    std::size_t most_cells = 500'000;
};

/// Sums a trace up to an Aggregate.
class AggregateBuilder {
public:
    explicit AggregateBuilder(const Binning& binning);

    [[nodiscard]] ObserverSource observer();
    /// Call it once, after the scan.
    Aggregate build(const ScanResult& scanned);

private:
    class Part;
    struct ProcessOverlap {
        double compute = 0;
        double io = 0;
        double both = 0;
    };

    void absorb(const CellTable& table, const std::vector<const Call*>& calls);
    [[nodiscard]] std::optional<Overlap> overlap() const;

    Binning binning_;
    Nanoseconds finest_;
    std::uint32_t most_bins_;
    /// What the longest part so far has needed, which spares later ones the steps to it.
    std::atomic<unsigned> doublings_ = 0;

    std::mutex mutex_;
    CellTable cells_;
    /// The storage calls without their files, for the timeline.
    CellTable pulse_;
    Nanoseconds latest_ = 0;
    /// By part, then by process.
    std::map<std::size_t, std::vector<ProcessOverlap>> overlaps_;
};

} // namespace iosage
