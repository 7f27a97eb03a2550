#pragma once

#include "forecast/windows.h"

namespace iosage::forecast {

/// From the start of one burst to that of the next, in windows.
struct Cycle {
    /// The interval of the cycle before; 0 if there was none.
    std::int64_t previous = 0;
    /// Of the burst; 0 for the wait from just before a run's start to its first.
    std::int64_t length = 0;
    std::int64_t interval = 0;
};

struct BurstSettings {
    /// Empty for automatic.
    std::optional<Nanoseconds> window;
    std::optional<std::int64_t> threshold;
};

struct BurstModel {
    Nanoseconds window = 1;
    /// Empty if it is automatic and no training window stands out.
    std::optional<std::int64_t> threshold;
    bool is_threshold_automatic = true;
    std::size_t training_bursts = 0;
    /// These two are in windows. The first is the median wait of the training windows, a baseline.
    std::optional<std::int64_t> median_wait;
    std::optional<double> period;
    std::vector<Cycle> cycles;

    [[nodiscard]] std::optional<double> seconds(std::optional<double> windows) const {
        return windows ? std::optional(*windows * to_seconds(window)) : std::nullopt;
    }
};

BurstModel fit_bursts(const Runs& runs, const BurstSettings& settings);

/// The windows from `now` to the next later burst window: the weighted median over the known cycles that lasted longer
/// than the present one has. `past` holds the bursts that have started by `now`, and nothing after `now` is looked at.
/// Online, the run's own finished cycles count too. Empty if no cycle is known.
std::optional<std::int64_t> predict_wait(const BurstModel& model, std::span<const Burst> past, std::int64_t now,
                                         Learning learning);

} // namespace iosage::forecast
