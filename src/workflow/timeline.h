#pragma once

#include <span>
#include <vector>

namespace iosage::workflow {

struct Interval {
    double start = 0;
    double end = 0;
    /// How many it stands for.
    double weight = 1;
};

/// The time that at least one of them covers. They must be sorted by their start.
double covered_seconds(std::span<const Interval> intervals);

/// The most that run at once for more than a moment, so that rounded times make no overlap. At least 1.
double concurrency(std::span<const Interval> intervals);

} // namespace iosage::workflow
