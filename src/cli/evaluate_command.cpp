#include <fmt/format.h>

#include "cli/advice_options.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/snapshot_scoring.h"
#include "cli/terminal.h"
#include "train/report/advice_scores_report.h"
#include "train/report/evaluation_report.h"

namespace iosage::cli {
namespace {

struct EvaluateOptions {
    train::EvaluationRequest request;
    OutputOptions output;
    Settings settings;
    bool advice = false;
    train::AdviceTrial trial;
    ModelOptions model;
    SnapshotOptions snapshots;
};

std::string score_advice(const EvaluateOptions& options, const Settings& settings, render::TextStyle style) {
    train::AdviceTrial trial = options.trial;
    trial.conditions = split_lists(trial.conditions);
    if (options.model.is_wanted()) {
        trial.model = options.model.request(settings);
    }
    ProgressBar progress("run");
    const train::AdviceScores scores = train::evaluate_advice(
        options.request, trial, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    return train::render_advice_scores(scores, options.output.format(), style);
}

std::string score_detector(const EvaluateOptions& options, const Settings& settings, render::TextStyle style) {
    ProgressBar progress("model");
    const train::EvaluationReport report = train::evaluate(
        options.request, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    return train::render_evaluation(report, options.output.format(), style);
}

bool has_options_for_runs(const EvaluateOptions& options) {
    const train::EvaluationRequest& request = options.request;
    const train::TrainingRequest& training = request.training;
    const train::AdviceTrial& trial = options.trial;
    return !training.recipe.empty() || !training.data.weak.empty() || !training.data.label_map.empty() ||
           !training.overrides.empty() || !training.seeds.empty() || request.split || request.only_training_runs ||
           !request.sweeps.empty() || options.advice || !trial.scenarios.empty() || !trial.conditions.empty() ||
           trial.prices || options.settings.model || options.settings.threshold;
}

ExitStatus evaluate_main(const EvaluateOptions& options) {
    const train::EvaluationRequest& request = options.request;
    if (const auto trial = options.snapshots.trial(request.training.data.labelled)) {
        if (has_options_for_runs(options)) {
            throw usage_error("a recipe, and the options for training, detectors and advice, do not go with snapshots",
                              "leave them out; --knowledge tries other rules, and --llm a language model");
        }
        return score_snapshots(*trial, options.snapshots.save_answers, options.model, options.output,
                               resolve_settings(options.settings));
    }
    if (!request.training.recipe.empty() &&
        (options.settings.model || request.detector == diagnose::DetectorKind::rules)) {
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
    const bool concerns_advice = options.advice || options.model.is_wanted() || !options.trial.scenarios.empty();
    out.write((concerns_advice ? score_advice : score_detector)(options, settings, style_for(out)));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_evaluate(Command& command) {
    const auto options = std::make_shared<EvaluateOptions>();
    train::EvaluationRequest& request = options->request;
    const auto set_split = [&request](const std::string& name) {
        request.split = train::split_named(name);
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
    command.flag("--advice", options->advice, "Score the recommended changes instead of the detections");
    command.repeated("--scenarios", "FOLDER", options->trial.scenarios,
                     "Jobs with files and a known helpful change; implies --advice");
    add_llm_options(command, options->model, options->settings);
    command.repeated("--conditions", "NAME,...", options->trial.conditions,
                     "With --llm: gated, alone, all-patterns, no-file-evidence (default: all four)");
    const auto set_prices = [&trial = options->trial](const std::string& text) {
        const std::vector<std::string> prices = split_lists({text});
        if (prices.size() != 2) {
            throw usage_error(fmt::format("--llm-price cannot be \"{}\"", text), "give two numbers, as in 3,15");
        }
        trial.prices = {number_option("--llm-price", prices[0], 0, 1e6),
                        number_option("--llm-price", prices[1], 0, 1e6)};
    };
    command.option("--llm-price", "IN,OUT", set_prices, "Dollars per million tokens, where the server states no cost");
    add_snapshot_options(command, options->snapshots);
    add_site_option(command, options->settings);
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::markdown});
    add_detector_options(command, options->settings, request.detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage evaluate default --data data/training                   out of fold, split by group
  iosage evaluate default --data data/training --split family    leave one family out
  iosage evaluate --data our-runs                           the built-in model as it is
  iosage evaluate --data our-runs --detector rules          the baseline
  iosage evaluate default --data data/training --sweep threshold
  iosage evaluate --data trace_labels.json --label-map tracebench
  iosage evaluate default --data data/training --scenarios examples/scenarios         the changes, out of fold
  iosage evaluate default --data data/training --scenarios examples/scenarios --llm   and a language model's
  iosage evaluate --snapshots examples/workflows/snapshots.jsonl        the rules for workflow stages
  iosage evaluate --snapshots stages.jsonl --llm --strategy zero_shot,few_shot)");
    return [options] { return evaluate_main(*options); };
}

} // namespace iosage::cli
