#pragma once

#include "forecast/model.h"

namespace iosage::forecast {

struct PredictedCall {
    std::string name;
    /// Its part of the vote.
    double confidence = 0;
};

struct ProcessPrediction {
    std::string node;
    std::int64_t process = 0;
    std::size_t calls = 0;
    std::string last_call;
    /// From step 1 on.
    std::vector<PredictedCall> next;
};

struct BurstPrediction {
    double window_seconds = 0;
    std::optional<std::int64_t> threshold;
    std::optional<std::size_t> bursts_so_far;
    /// The trace's own, or else that of the training runs.
    std::optional<double> period_seconds;
    /// From the trace's last call to the start of the next burst window.
    std::optional<double> seconds_to_next;
};

/// What comes after the end of a trace.
struct Prediction {
    std::size_t process_count = 0;
    /// Those with the most calls first.
    std::vector<ProcessPrediction> processes;
    BurstPrediction burst;
};

Prediction predict(const ForecastModel& model, const Run& run, std::size_t steps, std::size_t most_processes);

} // namespace iosage::forecast
