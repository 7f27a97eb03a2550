#include "workflow/graph.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace iosage::workflow {

double covered_seconds(std::span<const Interval> intervals) {
    Coverage covered;
    for (const Interval& interval : intervals) {
        covered.add(interval.start, interval.end);
    }
    return covered.seconds();
}

std::vector<double> shared_seconds(std::span<const Interval> intervals) {
    struct Change {
        double time;
        Index interval;
        int step;
    };
    std::vector<Change> changes;
    changes.reserve(2 * intervals.size());
    for (Index index = 0; index < intervals.size(); ++index) {
        if (intervals[index].end > intervals[index].start) {
            changes.insert(changes.end(), {{intervals[index].start, index, 1}, {intervals[index].end, index, -1}});
        }
    }
    std::ranges::sort(changes, {}, &Change::time);
    std::vector<double> shares(intervals.size());
    // What an interval would have got that had been there from the beginning.
    double earned = 0;
    double before = 0;
    double running = 0;
    for (const Change& change : changes) {
        earned += running > 0 ? (change.time - before) / running : 0;
        shares[change.interval] -= change.step * earned;
        running += change.step;
        before = change.time;
    }
    return shares;
}

double concurrency(std::span<const Interval> intervals) {
    // A count that holds for less of the busy time is a brief overlap, as when one task follows another.
    constexpr double moment = 0.03;
    if (intervals.size() == 1) {
        return intervals[0].weight;
    }
    std::vector<std::pair<double, double>> changes;
    changes.reserve(2 * intervals.size());
    for (const Interval& interval : intervals) {
        changes.insert(changes.end(), {{interval.start, interval.weight}, {interval.end, -interval.weight}});
    }
    std::ranges::sort(changes, {}, [](const auto& change) { return change.first; });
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
