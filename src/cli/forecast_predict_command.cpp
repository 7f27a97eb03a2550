#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/forecast_options.h"
#include "cli/terminal.h"
#include "forecast/report/report.h"

namespace iosage::cli {
namespace {

struct ForecastPredictOptions {
    ForecastInputs inputs;
    OutputOptions output;
    std::string model;
    std::size_t steps = 10;
    std::size_t processes = 4;
};

ExitStatus forecast_predict_main(const ForecastPredictOptions& options) {
    if (options.model.empty()) {
        throw usage_error("predict needs a --model", "make one with: iosage forecast train RUNS -o model.json");
    }
    protect_inputs(options.output.path, {options.model}, {});
    const forecast::ForecastModel model = forecast::read_forecast_model(options.model);
    const forecast::ForecastRuns study = options.inputs.read(options.output.path);
    if (!study.errors.empty()) {
        return ExitStatus::failed;
    }
    if (study.runs.size() > 1) {
        throw usage_error(fmt::format("predict continues one run, and these are {}", study.runs.size()),
                          "name one, such as " + study.runs.back().path);
    }
    const forecast::ForecastRun& trace = study.runs[0];
    const forecast::PredictionReport report{
        trace.path, forecast::predict(model, trace.run, options.steps, options.processes), study.warnings};
    OutputFile out(options.output.path);
    out.write(render::render(report, options.output.format(), style_for(out), forecast::write_prediction_page,
                             forecast::write_prediction_json));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_forecast_predict(Command& command) {
    const auto options = std::make_shared<ForecastPredictOptions>();
    add_forecast_inputs(command, options->inputs, "TRACE", "The run so far");
    command.option("--model", "FILE", options->model, "From: iosage forecast train");
    command.integer("--steps", options->steps, 1, forecast::longest_horizon,
                    "Predict so many calls, up to 100 (default: 10)");
    command.integer("--processes", options->processes, 1, INT32_MAX,
                    "For so many processes, the busiest first (default: 4)");
    add_output_options(command, options->output);
    command.examples(R"(  iosage forecast predict trace --model model.json
  iosage forecast predict trace --model model.json --steps 100 --format json)");
    return [options] { return forecast_predict_main(*options); };
}

} // namespace iosage::cli
