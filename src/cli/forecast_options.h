#pragma once

#include "cli/common_options.h"
#include "forecast/forecasting.h"

namespace iosage::cli {

struct ForecastInputs {
    std::vector<std::string> paths;
    Settings settings;

    [[nodiscard]] unsigned threads() const { return resolve_settings(settings).threads.value_or(0); }
    /// Prints the errors of the runs that cannot be read, and refuses an `output` that is one of the inputs.
    [[nodiscard]] forecast::ForecastRuns read(const std::string& output) const;
};

void add_forecast_inputs(Command& command, ForecastInputs& inputs, const std::string& name, const std::string& help);
void add_forecast_settings(Command& command, forecast::ForecastSettings& settings);

} // namespace iosage::cli
