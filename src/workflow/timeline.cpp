#include "workflow/graph.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace iosage::workflow {

double covered_seconds(std::span<const Interval> intervals) {
    double covered = 0;
    double until = -HUGE_VAL;
    for (const Interval& interval : intervals) {
        covered += std::max(0.0, interval.end - std::max(until, interval.start));
        until = std::max(until, interval.end);
    }
    return covered;
}

double concurrency(std::span<const Interval> intervals) {
    // A count that holds for less of the busy time is a brief overlap, as when one task follows another.
    constexpr double moment = 0.03;
    if (intervals.size() == 1) {
        return intervals[0].weight;
    }
    std::vector<std::pair<double, double>> changes;
    for (const Interval& interval : intervals) {
        changes.insert(changes.end(), {{interval.start, interval.weight}, {interval.end, -interval.weight}});
    }
    std::ranges::sort(changes);
    std::map<double, double, std::greater<>> seconds_at;
    double running = 0;
    double busy = 0;
    for (std::size_t index = 0; index + 1 < changes.size(); ++index) {
        running += changes[index].second;
        const double seconds = running > 0 ? changes[index + 1].first - changes[index].first : 0;
        seconds_at[running] += seconds;
        busy += seconds;
    }
    double held = 0;
    for (const auto& [count, seconds] : seconds_at) {
        if (held += seconds; held > moment * busy) {
            return count;
        }
    }
    return 1;
}

} // namespace iosage::workflow
