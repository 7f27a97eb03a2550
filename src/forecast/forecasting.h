#pragma once

#include "forecast/model.h"
#include "formats/inputs/study_runs.h"

namespace iosage::forecast {

struct ForecastRun {
    std::string path;
    formats::RunLabel label;
    Run run;
};

struct ForecastRuns {
    /// Sorted by label. Each has calls.
    std::vector<ForecastRun> runs;
    /// The inputs that had to be left out.
    std::vector<Error> errors;
    /// Each starts with its run's path.
    std::vector<std::string> warnings;
    /// All that was read.
    std::vector<std::string> files;
};

/// Holds 16 bytes for each call. Throws if there is no run and no error to say why.
ForecastRuns read_forecast_runs(const std::vector<std::string>& arguments, unsigned threads);

struct ForecastSettings {
    std::optional<std::size_t> history;
    BurstSettings bursts;
};

ForecastModel train_forecast(const std::vector<ForecastRun>& runs, const ForecastSettings& settings);
ForecastModel read_forecast_model(const std::string& path);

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
