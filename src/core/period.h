#pragma once

#include <optional>
#include <vector>

namespace iosage::inline core {

/// How evenly something must recur to have a period.
struct PeriodRule {
    /// An interval fits a period that it misses by at most this share of it, or by `slack`.
    double tolerance = 0;
    /// What time bins blur: a start may slip into the next one.
    double slack = 0;
    /// So many of the intervals must fit their median, and this share of them.
    std::size_t fewest = 2;
    double least_share = 0;
    /// The intervals count time bins, as few as one. Their mean then gives a period that lies between two counts.
    bool counts_bins = false;

    [[nodiscard]] bool fits(double interval, double period) const;
};

/// From the intervals between one start and the next. It is the median of those that fit, unless they count bins.
std::optional<double> find_period(std::vector<double> intervals, const PeriodRule& rule);

/// `events` have a `start`, and are in its order.
template <class Event> std::vector<double> intervals_between(const std::vector<Event>& events) {
    std::vector<double> intervals;
    for (std::size_t index = 1; index < events.size(); ++index) {
        intervals.push_back(static_cast<double>(events[index].start - events[index - 1].start));
    }
    return intervals;
}

} // namespace iosage::inline core
