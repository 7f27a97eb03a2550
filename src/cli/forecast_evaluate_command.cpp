#include <filesystem>
#include <set>

#include "base/output_folder.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/forecast_options.h"
#include "cli/terminal.h"
#include "forecast/report/report.h"

namespace iosage::cli {
namespace {

struct ForecastEvaluateOptions {
    ForecastInputs inputs;
    forecast::ForecastEvaluationRequest request;
    OutputOptions output;
    std::vector<std::string> situations;
    std::string model;
    std::string results;
};

std::vector<forecast::Situation> situations_named(const std::vector<std::string>& lists) {
    std::set<forecast::Situation> chosen;
    for (const std::string& name : split_lists(lists)) {
        const auto names =
            std::span(forecast::situation_names).first(static_cast<std::size_t>(forecast::Situation::model));
        chosen.insert(static_cast<forecast::Situation>(choice_option("--situations", name, names)));
    }
    return {chosen.begin(), chosen.end()};
}

forecast::ForecastEvaluationRequest request_of(const ForecastEvaluateOptions& options) {
    forecast::ForecastEvaluationRequest request = options.request;
    request.threads = options.inputs.threads();
    if (!options.situations.empty()) {
        request.situations = situations_named(options.situations);
    }
    if (!options.model.empty()) {
        const auto& [history, bursts] = request.settings;
        if (!options.situations.empty() || history || bursts.window || bursts.threshold) {
            throw usage_error("a stored model has its own training runs, history, window and threshold",
                              "leave out those options, or --model");
        }
        protect_inputs(options.output.path, {options.model}, {});
        request.model = forecast::read_forecast_model(options.model);
    }
    return request;
}

void write_results(OutputFolder& out, const std::filesystem::path& folder,
                   const forecast::ForecastEvaluation& evaluation) {
    forecast::list_forecast_files(evaluation, [&](const std::string& relative, const std::string& content) {
        const std::filesystem::path path = folder / relative;
        write_file(out.draft_of(path.parent_path()) / path.filename(), content);
    });
    out.commit();
    print_note("tables and plots are in " + folder.string());
}

ExitStatus forecast_evaluate_main(const ForecastEvaluateOptions& options) {
    const forecast::ForecastEvaluationRequest request = request_of(options);
    std::optional<OutputFolder> results;
    if (!options.results.empty()) {
        results.emplace(options.results);
    }
    const forecast::ForecastRuns study = options.inputs.read(options.output.path);
    if (study.runs.empty()) {
        return ExitStatus::failed;
    }
    OutputFile out(options.output.path);
    ProgressBar progress("run");
    const forecast::ForecastEvaluation evaluation = forecast::evaluate_forecasts(
        study, request, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    out.write(render::render(evaluation, options.output.format(), style_for(out), forecast::write_forecast_page,
                             forecast::write_forecast_json));
    // A full disk then leaves the old report with the old tables.
    out.flush();
    if (results) {
        write_results(*results, options.results, evaluation);
    }
    out.commit();
    return study.errors.empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_forecast_evaluate(Command& command) {
    const auto options = std::make_shared<ForecastEvaluateOptions>();
    const auto set_within = [&request = options->request](const std::string& text) {
        request.within_windows = integer_option("--within", text, 1, INT32_MAX);
    };
    add_forecast_inputs(command, options->inputs, "RUNS",
                        "Traces, or a tree APPLICATION/CASE/RUN; the last run of each case is the test");
    command.repeated("--situations", "NAME,...", options->situations,
                     "Train on: only (the case), app, all, held-out (other applications); default: each");
    command.option("--model", "FILE", options->model, "Score this stored model on every run, without training");
    add_forecast_settings(command, options->request.settings);
    command.option("--within", "K", set_within, "Score the warning \"a burst within K windows\" (default: 2)");
    command.option("--results-dir", "FOLDER", output_to(options->results),
                   "Also write metrics_summary.csv and plots below this");
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::markdown});
    command.examples(R"(  iosage forecast evaluate results --results-dir model_results
  iosage forecast evaluate results/fio --situations only --window 1
  iosage forecast evaluate trace                         one run, split in half
  iosage forecast evaluate trace3 --model model.json)");
    return [options] { return forecast_evaluate_main(*options); };
}

} // namespace iosage::cli
