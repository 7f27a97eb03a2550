#pragma once

#include <optional>

#include "core/period.h"
#include "forecast/run.h"

namespace iosage::forecast {

/// A run's calls of all processes, counted in windows from its first call.
struct Windows {
    struct BusyWindow {
        std::int64_t index = 0;
        std::int64_t calls = 0;
    };

    std::int64_t count = 0;
    /// Only those that are not empty, in order, so that a tiny window costs no memory.
    std::vector<BusyWindow> busy;
};

Windows count_windows(const Run& run, Nanoseconds length);

/// A round length that cuts the median run into 50 to 1,000 windows or somewhat more, by its number of calls.
Nanoseconds suitable_window(const Runs& runs);

/// The calls in a window from which on it is a burst: halfway between a typical window and a typical burst. Empty if
/// no window stands out after the start-up.
std::optional<std::int64_t> automatic_threshold(const std::vector<Windows>& runs);

/// Windows in a row that reach the threshold.
struct Burst {
    std::int64_t start = 0;
    std::int64_t length = 0;

    [[nodiscard]] std::int64_t end() const { return start + length; }
    bool operator==(const Burst&) const = default;
};

std::vector<Burst> find_bursts(const Windows& windows, std::int64_t threshold);

/// For intervals in windows. A period is a promise of the next burst, so this is stricter than the rule for phases.
inline constexpr PeriodRule burst_period{
    .tolerance = 0.1, .slack = 1, .fewest = 3, .least_share = 0.75, .counts_bins = true};

} // namespace iosage::forecast
