#include "train/training.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/folders.h"
#include "base/parts.h"
#include "base/text.h"
#include "train/trainer.h"

namespace iosage::train {
namespace {

using Combination = std::vector<std::pair<std::string, std::string>>;

/// The settings that an evaluation tries.
struct Sweep {
    /// Every combination of the values that need training anew; a single empty one if there are none.
    std::vector<Combination> combinations{{}};
    std::vector<double> thresholds;
};

std::string with_usual_values(const std::string& request) {
    if (request == "threshold") {
        return "threshold=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9";
    }
    return request == "weak_weight" ? "weak_weight=0,0.001,0.01,0.1,1,10" : request;
}

double parse_threshold(std::string_view text) {
    const auto value = parse_real(text);
    if (!value || !(*value >= 0) || *value > 1) {
        throw usage_error(fmt::format("\"{}\" is no threshold", text), "use numbers from 0 to 1");
    }
    return *value;
}

/// Splits "NAME=VALUE".
std::pair<std::string, std::string> split_assignment(const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) {
        throw usage_error(fmt::format("\"{}\" has no value", assignment), "write NAME=VALUE, as in max_depth=4");
    }
    return {assignment.substr(0, equals), assignment.substr(equals + 1)};
}

/// Each request is "NAME=VALUE,VALUE,...". "threshold" and "weak_weight" alone take the usual values.
Sweep parse_sweep(const std::vector<std::string>& requests) {
    Sweep sweep;
    for (const std::string& request : requests) {
        const auto [name, list] = split_assignment(with_usual_values(request));
        if (name == "threshold") {
            for (const std::string_view value : split(list, ',')) {
                sweep.thresholds.push_back(parse_threshold(value));
            }
            continue;
        }
        std::vector<Combination> longer;
        for (const Combination& combination : sweep.combinations) {
            for (const std::string_view value : split(list, ',')) {
                longer.emplace_back(combination).emplace_back(name, trim(value));
            }
        }
        sweep.combinations = std::move(longer);
    }
    return sweep;
}

Error no_data_error() {
    return usage_error("no labelled runs were named",
                       "give --data with a folder that has a labels.csv, a label file, or a feature table");
}

void add_results(EvaluationReport& report, const Trials& trials, const std::vector<std::string>& patterns,
                 const Sweep& sweep, const Combination& combination, double usual_threshold) {
    for (const double threshold : sweep.thresholds.empty() ? std::vector{usual_threshold} : sweep.thresholds) {
        report.results.push_back(summarise(trials, patterns, threshold));
        report.results.back().settings = combination;
    }
}

/// A built-in recipe names the shipped runs, which are in the source folder or were installed with the program.
std::vector<std::string> own_data_of(const Recipe& recipe) {
    namespace fs = std::filesystem;
    const fs::path prefix = own_binary().parent_path().parent_path();
    for (const fs::path& folder : {fs::path(), prefix / "share/iosage", prefix.parent_path() / "data"}) {
        std::vector<std::string> paths = recipe.data;
        for (std::string& path : paths) {
            path = folder / path;
        }
        if (!paths.empty() && (folder.empty() ? path_exists(paths[0]) : std::ranges::all_of(paths, path_exists))) {
            return paths;
        }
    }
    throw no_data_error();
}

EvaluationReport score_finished_detector(const EvaluationRequest& request, const Settings& settings,
                                         const Sweep& sweep) {
    const TrainingRequest& training = request.training;
    if (request.split || !sweep.combinations[0].empty() || !training.data.weak.empty() || !training.overrides.empty() ||
        !training.seeds.empty()) {
        throw usage_error("splits, seeds, weak runs and parameters concern training, and no recipe was named",
                          "name one, as in: iosage evaluate detector default --split family");
    }
    if (training.data.labelled.empty()) {
        throw no_data_error();
    }
    const diagnose::Diagnoser diagnoser(settings, request.detector);
    const detect::Detector& detector = diagnoser.detector();
    const std::vector<std::string> patterns = detect::pattern_names(diagnoser.cards());
    const TrainingData data = load_training_data(
        training.data, patterns, detector.judges_totals() ? detect::FeatureSet::totals : detect::FeatureSet::behaviour,
        1, KnowledgeFiles(settings.knowledge.value_or("")), settings.threads.value_or(0));
    EvaluationReport report{detector.name(), std::nullopt, {}, data.notes};
    const RunList runs = data.without(request.only_training_runs ? Part::test : Part::train);
    add_results(report, {predict(detector, runs, patterns)}, patterns, sweep, {},
                settings.threshold.value_or(detect::default_threshold));
    return report;
}

} // namespace

Recipe prepare_recipe(const TrainingRequest& request, const KnowledgeFiles& knowledge) {
    Recipe recipe = load_recipe(request.recipe, knowledge);
    for (const std::string& assignment : request.overrides) {
        const auto [name, value] = split_assignment(assignment);
        recipe.set(name, value);
    }
    if (!request.seeds.empty()) {
        recipe.seeds = request.seeds;
    }
    return recipe;
}

TrainingData data_for(const Recipe& recipe, DataRequest request, const KnowledgeFiles& knowledge, unsigned threads) {
    if (request.labelled.empty()) {
        request.labelled = own_data_of(recipe);
    }
    return load_training_data(request, recipe.pattern_names(), recipe.feature_set, recipe.weak_share, knowledge,
                              threads);
}

TrainingResult train(const TrainingRequest& request, const Settings& settings) {
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    const Recipe recipe = prepare_recipe(request, knowledge);
    const TrainingData data = data_for(recipe, request.data, knowledge, settings.threads.value_or(0));
    const RunList runs = data.without(Part::test);
    TrainingResult trained{train_model(recipe, runs, recipe.seeds[0], settings.threads.value_or(0)), 0, 0, data.notes};
    for (const LabelledRun* run : runs) {
        ++(run->is_weak ? trained.weak_runs : trained.trusted_runs);
    }
    for (const detect::PatternClassifier& pattern : trained.model.patterns) {
        if (pattern.runs_with == 0 || pattern.runs_without == 0) {
            trained.notes.push_back(fmt::format("{} needs labelled runs both with and without it, and has {} and {}",
                                                pattern.name, pattern.runs_with, pattern.runs_without));
        }
    }
    return trained;
}

EvaluationReport evaluate(const EvaluationRequest& request, const Settings& settings,
                          const std::function<void(std::size_t, std::size_t)>& on_progress) {
    const Sweep sweep = parse_sweep(request.sweeps);
    if (request.training.recipe.empty()) {
        return score_finished_detector(request, settings, sweep);
    }
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    const unsigned threads = settings.threads.value_or(0);
    const Recipe recipe = prepare_recipe(request.training, knowledge);
    std::vector<Recipe> variants;
    for (const Combination& combination : sweep.combinations) {
        Recipe& variant = variants.emplace_back(recipe);
        for (const auto& [name, value] : combination) {
            variant.set(name, value);
        }
    }
    const TrainingData data = data_for(recipe, request.training.data, knowledge, threads);
    const RunList runs = request.only_training_runs ? data.without(Part::test) : data.all();
    const bool has_test_runs =
        std::ranges::any_of(runs, [](const LabelledRun* run) { return run->part == Part::test; });
    const SplitKind split = request.split.value_or(has_test_runs ? SplitKind::given : SplitKind::group);
    EvaluationReport report{recipe.name, split, {}, data.notes};
    for (std::size_t index = 0; index < variants.size(); ++index) {
        const Trials trials = cross_validate(
            variants[index], runs, split, request.folds, threads,
            [&](std::size_t done, std::size_t total) { on_progress(index * total + done, variants.size() * total); });
        add_results(report, trials, recipe.pattern_names(), sweep, sweep.combinations[index],
                    settings.threshold.value_or(recipe.threshold));
    }
    return report;
}

} // namespace iosage::train
