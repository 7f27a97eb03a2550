#include <fmt/format.h>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/forecast_options.h"
#include "cli/terminal.h"
#include "forecast/report/report.h"

namespace iosage::cli {
namespace {

struct ForecastTrainOptions {
    ForecastInputs inputs;
    forecast::ForecastSettings settings;
    std::string output;
};

ExitStatus forecast_train_main(const ForecastTrainOptions& options) {
    if (options.output.empty()) {
        throw usage_error("the model needs a file", "write: iosage forecast train RUNS -o model.json");
    }
    const forecast::ForecastRuns study = options.inputs.read(options.output);
    if (study.runs.empty()) {
        return ExitStatus::failed;
    }
    print_warnings("", study.warnings);
    const forecast::ForecastModel model = forecast::train_forecast(study.runs, options.settings);
    write_file(options.output, forecast::model_to_json(model));
    print_note(fmt::format("{}: from {}, {}", options.output, format_count(study.runs.size(), "run"),
                           forecast::describe_forecast_model(model)));
    return study.errors.empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_forecast_train(Command& command) {
    const auto options = std::make_shared<ForecastTrainOptions>();
    add_forecast_inputs(command, options->inputs, "RUNS", "Traces in any format, or folders of them");
    command.option("-o,--output", "FILE", output_to(options->output), "Where to save the model");
    add_forecast_settings(command, options->settings);
    command.examples(R"(  iosage forecast train results/gromacs -o gromacs.json
  iosage forecast train trace1 trace2 --window 30 --burst-threshold 10000 -o model.json)");
    return [options] { return forecast_train_main(*options); };
}

} // namespace iosage::cli
