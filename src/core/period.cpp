#include "core/period.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"

namespace iosage::inline core {

bool PeriodRule::fits(double interval, double period) const {
    // Among intervals of under four bins, the slack would let chance fit too.
    const bool must_be_exact = counts_bins && period < 4;
    return std::abs(interval - period) <= (must_be_exact ? 0 : std::max(tolerance * period, slack));
}

std::optional<double> find_period(std::vector<double> intervals, const PeriodRule& rule) {
    const std::size_t all = intervals.size();
    if (all == 0) {
        return std::nullopt;
    }
    std::ranges::sort(intervals);
    // No count equals a median that lies between two.
    const double usual = rule.counts_bins ? intervals[(all - 1) / 2] : median(intervals).value_or(0);
    std::erase_if(intervals, [&](double interval) { return !rule.fits(interval, usual); });
    if (intervals.size() < rule.fewest ||
        static_cast<double>(intervals.size()) < rule.least_share * static_cast<double>(all)) {
        return std::nullopt;
    }
    return rule.counts_bins ? mean(intervals) : median(intervals);
}

} // namespace iosage::inline core
