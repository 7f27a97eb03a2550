#pragma once

#include "forecast/burst_model.h"

namespace iosage::forecast {

/// The forecaster in its two ways, then the baselines.
enum class BurstMethod : std::uint8_t { online, offline, training_median, last_period };
inline constexpr std::array<std::string_view, 4> burst_method_names{"online", "offline", "training_median",
                                                                    "last_period"};

/// A window of the test run. Times are in seconds.
struct BurstRow {
    double start = 0;
    /// From its start to that of the next later burst window. Empty if none follows: the row is censored.
    std::optional<double> wait;
    std::array<double, burst_method_names.size()> predicted{};
};

/// Empty where there is nothing to divide by.
struct BurstScore {
    /// On the rows that are not censored.
    std::optional<double> mae_seconds;
    std::optional<double> rmse_seconds;
    std::optional<double> r_squared;
    /// Of "a burst within so many windows", on the rows where the run shows whether one came.
    std::optional<double> precision;
    std::optional<double> recall;
    /// The share of the censored rows in which it predicted no burst before the run's end.
    std::optional<double> censored_accuracy;
};

struct BurstScores {
    BurstModel model;
    std::int64_t within_windows = 0;
    /// Of the test run. Without a threshold, nothing is known of its bursts.
    std::int64_t windows = 0;
    std::optional<std::int64_t> burst_windows;
    std::optional<std::size_t> bursts;
    std::optional<double> period_seconds;
    /// A sample if the windows are very many. None if the training runs have no window that a burst follows.
    std::vector<BurstRow> rows;
    std::size_t censored_rows = 0;
    std::array<BurstScore, burst_method_names.size()> methods;
};

BurstScores score_bursts(const BurstModel& model, const Run& test, std::int64_t within_windows);

} // namespace iosage::forecast
