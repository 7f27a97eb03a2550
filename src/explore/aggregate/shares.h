#pragma once

#include "core/summarise/scan.h"
#include "explore/aggregate/aggregate_builder.h"

// Sums a trace up in several processes, with the result of one.
namespace iosage::explore {

/// A run of a trace's parts.
struct Share {
    std::size_t first = 0;
    std::size_t count = 0;
    /// What the whole has reached already. Starting there keeps the partial aggregate small.
    AggregateBuilder::Doublings doublings;
};

/// Returns bytes for `ShareMerger::add`.
std::string sum_up_share(const Trace& trace, const Share& share, const Binning& binning, unsigned threads);

class ShareMerger {
public:
    ShareMerger(const Trace& trace, const Binning& binning);

    [[nodiscard]] AggregateBuilder::Doublings doublings() const { return builder_.doublings(); }
    /// In any order.
    void add(std::string_view bytes);
    /// Call it once, when every part has been added.
    Aggregate build(unsigned threads);

private:
    const Trace& trace_;
    AggregateBuilder builder_;
    Catalogue catalogue_;
    std::vector<ScannedPart> parts_;
    /// By first part. Where parts differ on a process's rank or program, the last one holds.
    std::map<std::size_t, std::vector<Process>> processes_;
};

} // namespace iosage::explore
