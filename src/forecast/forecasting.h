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

} // namespace iosage::forecast
