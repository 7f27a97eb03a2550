#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "core/summarise/scan.h"
#include "explore/aggregate/aggregate.h"

namespace iosage::explore {

struct Binning {
    /// Without it, the shortest power of two of a second that gives at most 1,024 time bins.
    std::optional<Nanoseconds> width;
    /// Count each call wholly in the time bin of its middle, as WisIO does.
    bool whole_calls = false;
    /// Time bins are doubled until the cells are no more than this.
    std::size_t most_cells = 500'000;
};

/// Sums a trace up to an Aggregate.
class AggregateBuilder {
public:
    struct ProcessOverlap {
        double compute = 0;
        double io = 0;
        double both = 0;
    };
    /// How often the time bins have doubled, for the cells with files and for those without.
    struct Doublings {
        unsigned cells = 0;
        unsigned fine = 0;
    };
    /// What a builder has made of some parts. Their cells stay apart, as their count decides the time bins.
    struct PartialAggregate {
        Doublings doublings;
        std::vector<std::vector<Cell>> cells;
        std::vector<std::vector<Cell>> fine;
        Nanoseconds latest = 0;
        std::vector<std::pair<std::size_t, std::vector<ProcessOverlap>>> overlaps;
    };

    explicit AggregateBuilder(const Binning& binning);

    [[nodiscard]] ObserverSource observer();
    /// Call it once, after the scan.
    Aggregate build(const ScanResult& scanned, unsigned threads = 0);

    /// These pass partial aggregates between the builders of one trace, and are not for use during a scan.
    [[nodiscard]] Doublings doublings() const { return {cells_.doublings, fine_.doublings}; }
    void widen_to(Doublings least);
    PartialAggregate take();
    /// The cells must have this builder's catalogue numbers.
    void add(PartialAggregate partial);

private:
    class Part;

    /// The cells of finished parts. Parts seldom share a thread, so they are joined only at the end.
    struct Heap {
        std::vector<std::vector<Cell>> parts;
        std::size_t cells = 0;
        /// Parts read it without the lock, to start with time bins that are long enough.
        std::atomic<unsigned> doublings = 0;

        void widen_to(unsigned wanted);
    };

    [[nodiscard]] bool must_widen(std::size_t cells, unsigned doublings, Nanoseconds latest) const;
    void absorb(Heap& heap, CellTable& table);
    void absorb(Heap& heap, std::vector<std::vector<Cell>> parts, unsigned doublings);
    [[nodiscard]] std::optional<Overlap> overlap() const;

    Binning binning_;
    Nanoseconds finest_;
    std::uint32_t most_bins_;

    std::mutex mutex_;
    Heap cells_;
    /// The same without their files.
    Heap fine_;
    Nanoseconds latest_ = 0;
    /// By part, then by process.
    std::map<std::size_t, std::vector<ProcessOverlap>> overlaps_;
};

} // namespace iosage::explore
