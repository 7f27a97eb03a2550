#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "report/evaluation_report.h"

namespace iosage::cli {
namespace {

struct Options {
    EvaluationRequest request;
    OutputOptions output;
    Settings settings;
};

ExitStatus run(const Options& options) {
    const EvaluationRequest& request = options.request;
    if (!request.training.recipe.empty() && (options.settings.model || request.detector == DetectorKind::rules)) {
        throw usage_error("a recipe trains its own models, so --model and --detector do not go with it",
                          "leave out the recipe to score a finished model or the rules");
    }
    Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, request.training.data.labelled, settings);
    protect_inputs(options.output.path, {request.training.recipe}, settings);
    if (!request.training.recipe.empty()) {
        // A recipe's own threshold outranks the one set for diagnoses.
        settings.threshold = options.settings.threshold;
    }
    OutputFile out(options.output.path);
    ProgressBar progress("model");
    const EvaluationReport report =
        evaluate(request, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    out.write(render_evaluation(report, options.output.format(), style_for(out)));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_evaluate(Command& command) {
    const auto options = std::make_shared<Options>();
    EvaluationRequest& request = options->request;
    const auto set_split = [&request](const std::string& name) {
        request.split = split_named(name);
        if (!request.split) {
            throw usage_error(fmt::format("--split cannot be \"{}\"", name), "use given, unseen, group or family");
        }
    };
    const auto set_folds = [&request](const std::string& text) {
        request.folds = static_cast<std::size_t>(integer_option("--folds", text, 2, INT32_MAX));
    };
    command.argument("RECIPE", request.training.recipe,
                     "Train and score this recipe; without one, score a finished detector");
    add_training_options(command, request.training);
    command.option("--split", "KIND", set_split,
                   "given, unseen, group or family (default: given if the data has one, else group)");
    command.option("--folds", "N", set_folds, "The number of folds by group (default: 5)");
    command.flag("--train-only", request.only_training_runs, "Leave the data's test runs out, to choose parameters");
    command.repeated("--sweep", "NAME=V,...", request.sweeps,
                     "Try each value of threshold, weak_weight or another parameter");
    add_output_options(command, options->output, {Format::text, Format::json, Format::markdown});
    add_detector_options(command, options->settings, request.detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage evaluate default --data training                   out of fold, split by group
  iosage evaluate default --data training --split family    leave one family out
  iosage evaluate --data our-runs                           the built-in model as it is
  iosage evaluate --data our-runs --detector rules          the baseline
  iosage evaluate default --data training --sweep threshold
  iosage evaluate --data trace_labels.json --label-map tracebench)");
    return [options] { return run(*options); };
}

} // namespace iosage::cli
