#include <fmt/format.h>

#include "cli/advice_options.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "train/report/reports.h"

namespace iosage::cli {
namespace {

/// The labelled runs and the detector, which `evaluate detector` and `evaluate advice` both take.
struct EvaluateOptions {
    train::EvaluationRequest request;
    OutputOptions output;
    Settings settings;
};

struct EvaluateAdviceOptions : EvaluateOptions {
    train::AdviceRequest advice;
    LlmFlags llm;
};

void add_evaluate_options(Command& command, EvaluateOptions& options) {
    train::EvaluationRequest& request = options.request;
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
    add_site_option(command, options.settings);
    add_output_options(command, options.output);
    add_detector_options(command, options.settings, request.detector);
    add_threads_option(command, options.settings);
}

/// Throws if the options contradict each other, or the output would replace an input.
Settings checked_settings(const EvaluateOptions& options) {
    const train::TrainingRequest& training = options.request.training;
    if (!training.recipe.empty() &&
        (options.settings.model || options.request.detector == advise::DetectorKind::rules)) {
        throw usage_error("a recipe trains its own models, so --model and --detector do not go with it",
                          "leave out the recipe to score a finished model or the rules");
    }
    Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, training.data.labelled, settings);
    protect_inputs(options.output.path, {training.recipe}, settings);
    if (!training.recipe.empty()) {
        // A recipe's own threshold outranks the one set for diagnoses.
        settings.threshold = options.settings.threshold;
    }
    return settings;
}

ExitStatus evaluate_detector_main(const EvaluateOptions& options) {
    const Settings settings = checked_settings(options);
    OutputFile out(options.output.path);
    ProgressBar progress("model");
    const train::EvaluationReport report = train::evaluate(
        options.request, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    out.write(train::render_evaluation(report, options.output.format(), style_for(out)));
    out.commit();
    return ExitStatus::done;
}

ExitStatus evaluate_advice_main(const EvaluateAdviceOptions& options) {
    const Settings settings = checked_settings(options);
    train::AdviceRequest advice = options.advice;
    advice.conditions = split_lists(advice.conditions);
    advice.llm = options.llm.resolve(settings);
    OutputFile out(options.output.path);
    ProgressBar progress("run");
    const train::AdviceScores scores = train::evaluate_advice(
        options.request, advice, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    out.write(train::render_advice_scores(scores, options.output.format(), style_for(out)));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_evaluate_detector(Command& command) {
    const auto options = std::make_shared<EvaluateOptions>();
    add_evaluate_options(command, *options);
    command.flag("--train-only", options->request.only_training_runs,
                 "Leave the data's test runs out, to choose parameters");
    command.repeated("--sweep", "NAME=V,...", options->request.sweeps,
                     "Try each value of threshold, weak_weight or another parameter");
    command.examples(R"(  iosage evaluate detector default                            out of fold, split by group
  iosage evaluate detector default --split family             leave one family out
  iosage evaluate detector --data our-runs                    the built-in model as it is
  iosage evaluate detector --data our-runs --detector rules   the baseline
  iosage evaluate detector default --data data/training --sweep threshold
  iosage evaluate detector --data trace_labels.json --label-map tracebench)");
    return [options] { return evaluate_detector_main(*options); };
}

Action declare_evaluate_advice(Command& command) {
    const auto options = std::make_shared<EvaluateAdviceOptions>();
    train::AdviceRequest& advice = options->advice;
    const auto set_prices = [&advice](const std::string& text) {
        const std::vector<std::string> prices = split_lists({text});
        if (prices.size() != 2) {
            throw usage_error(fmt::format("--llm-price cannot be \"{}\"", text), "give two numbers, as in 3,15");
        }
        advice.prices = {number_option("--llm-price", prices[0], 0, 1e6),
                         number_option("--llm-price", prices[1], 0, 1e6)};
    };
    command.repeated("--scenarios", "FOLDER", advice.scenarios, "Jobs with files and a known helpful change");
    add_evaluate_options(command, *options);
    add_llm_options(command, options->llm, options->settings);
    command.repeated("--conditions", "NAME,...", advice.conditions,
                     "With --llm: gated, alone, all-patterns, no-file-evidence (default: all four)");
    command.option("--llm-price", "IN,OUT", set_prices, "Dollars per million tokens, where the server states no cost");
    command.examples(
        R"(  iosage evaluate advice --scenarios examples/scenarios                        the offline changes
  iosage evaluate advice default --data data/training                          on labelled runs, out of fold
  iosage evaluate advice --scenarios examples/scenarios --llm --conditions gated   and a language model's)");
    return [options] { return evaluate_advice_main(*options); };
}

} // namespace iosage::cli
