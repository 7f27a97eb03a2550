#include "train/trainer.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/statistics.h"
#include "base/units.h"
#include "detect/behaviour_features.h"

namespace iosage::train {
namespace {

/// Far enough from any gate: what a pattern gets if its runs are all of one kind.
constexpr float certain_margin = 10;

// Benchmark runs show a pattern both widely and often, so a model could learn either sign alone. The two
// counterexamples below keep one sign of a run and lose the pattern, by construction.

/// Chosen to lie clearly on the healthy side: too little I/O to matter, or a small part of a sound stream.
constexpr double miniature_calls = 40;
constexpr auto miniature_bytes = static_cast<double>(2 * MiB);
constexpr double dilution = 20;
constexpr auto large_file_bytes = static_cast<double>(256 * MiB);
constexpr auto stream_request_bytes = static_cast<double>(16 * MiB);

/// The same shares in a job of a few dozen calls.
detect::Behaviour miniature(const detect::Behaviour& run) {
    const double calls = run.amounts[detect::Amount::requests] + run.amounts[detect::Amount::metadata_calls];
    detect::Behaviour result = run;
    result.amounts *= std::min(miniature_calls / std::max(calls, miniature_calls),
                               miniature_bytes / std::max(run.amounts[detect::Amount::bytes], miniature_bytes));
    return result;
}

/// The same counts within an even, sequential stream of many times the bytes and time, enough to make every file large.
detect::Behaviour diluted(const detect::Behaviour& run) {
    const double stream = std::max({(dilution - 1) * run.amounts[detect::Amount::bytes],
                                    stream_request_bytes * run.amounts[detect::Amount::metadata_calls],
                                    large_file_bytes * run.amounts[detect::Amount::data_files]});
    detect::Behaviour result = run;
    result.amounts[detect::Amount::bytes] += stream;
    result.amounts[detect::Amount::requests] += stream / stream_request_bytes;
    result.amounts[detect::Amount::seconds] *= dilution;
    if (run.concentration) {
        result.concentration =
            *run.concentration * share_of(run.amounts[detect::Amount::bytes], result.amounts[detect::Amount::bytes]);
    }
    return result;
}

/// The job as a whole; empty for a log without file records.
std::span<const float> job_features(const LabelledRun& run, detect::FeatureSet set) {
    if (set == detect::FeatureSet::totals) {
        return run.observation.totals;
    }
    return run.observation.scopes.empty() ? std::span<const float>() : run.observation.scopes[0].features;
}

ml::TrainingSet training_set(const Recipe& recipe, const PatternRecipe& pattern, const RunList& runs) {
    ml::TrainingSet data{pattern.inputs.size(), {}, {}, {}};
    const auto add = [&](std::span<const float> features, bool label, double weight) {
        for (const detect::ClassifierInput input : pattern.inputs) {
            data.values.push_back(features[input.feature]);
        }
        data.labels.push_back(label ? 1 : 0);
        data.weights.push_back(static_cast<float>(weight));
    };
    for (const LabelledRun* run : runs) {
        const auto label = run->label(pattern.name);
        const double weight = run->is_weak ? recipe.weak_weight : recipe.trusted_weight;
        if (!label || weight == 0 || job_features(*run, recipe.feature_set).empty()) {
            continue;
        }
        add(job_features(*run, recipe.feature_set), *label, weight);
        const bool has_behaviour = recipe.feature_set == detect::FeatureSet::behaviour &&
                                   run->observation.scopes[0].behaviour.amounts[detect::Amount::files] > 0;
        if (recipe.learns_from_counterexamples && has_behaviour && *label && !run->is_weak) {
            const detect::Behaviour& behaviour = run->observation.scopes[0].behaviour;
            add(detect::encode_behaviour(miniature(behaviour)), false, weight);
            add(detect::encode_behaviour(diluted(behaviour)), false, weight);
        }
    }
    return data;
}

ml::Forest fit(const Recipe& recipe, const PatternRecipe& pattern, const RunList& runs, int seed) {
    const ml::TrainingSet data = training_set(recipe, pattern, runs);
    const auto positives = static_cast<double>(std::ranges::count(data.labels, 1.0F));
    const double negatives = static_cast<double>(data.labels.size()) - positives;
    if (positives == 0 || negatives == 0) {
        ml::TreeNode only;
        only.value = positives == 0 ? -certain_margin : certain_margin;
        return {{only}, {0}};
    }
    ml::BoostingSettings settings = recipe.boosting;
    settings.seed = seed;
    if (recipe.most_positive_weight > 1) {
        settings.parameters["scale_pos_weight"] =
            std::to_string(std::min(negatives / positives, recipe.most_positive_weight));
    }
    if (std::ranges::any_of(pattern.inputs, [](detect::ClassifierInput input) { return input.direction != 0; })) {
        for (const detect::ClassifierInput input : pattern.inputs) {
            settings.directions.push_back(input.direction);
        }
    }
    return ml::Booster(data, settings).forest();
}

RunList trusted_runs(const RunList& runs, std::string_view pattern, bool label) {
    RunList selected;
    std::ranges::copy_if(runs, std::back_inserter(selected),
                         [&](const LabelledRun* run) { return !run->is_weak && run->label(pattern) == label; });
    return selected;
}

float median_of(const RunList& runs, detect::FeatureSet set, std::size_t feature) {
    std::vector<double> values;
    for (const LabelledRun* run : runs) {
        const std::span<const float> features = job_features(*run, set);
        if (!features.empty() && !std::isnan(features[feature])) {
            values.push_back(features[feature]);
        }
    }
    return static_cast<float>(median(std::move(values)).value_or(NAN));
}

detect::PatternClassifier train_pattern(const Recipe& recipe, const PatternRecipe& pattern, const RunList& runs,
                                        int seed) {
    const RunList with = trusted_runs(runs, pattern.name, true);
    const RunList without = trusted_runs(runs, pattern.name, false);
    const RunList healthy = trusted_runs(runs, detect::healthy_label, true);
    detect::PatternClassifier model{pattern.name, pattern.inputs, {},
                                    with.size(),  without.size(), fit(recipe, pattern, runs, seed)};
    for (const detect::ClassifierInput input : pattern.inputs) {
        model.medians.push_back({median_of(with, recipe.feature_set, input.feature),
                                 median_of(without, recipe.feature_set, input.feature),
                                 median_of(healthy, recipe.feature_set, input.feature)});
    }
    return model;
}

} // namespace

detect::DetectorModel train_model(const Recipe& recipe, const RunList& runs, int seed, unsigned threads) {
    detect::DetectorModel model{recipe.name, recipe.feature_set,
                                std::vector<detect::PatternClassifier>(recipe.patterns.size())};
    run_in_order(recipe.patterns.size(), threads, [&](std::size_t index) {
        model.patterns[index] = train_pattern(recipe, recipe.patterns[index], runs, seed);
        return [] {};
    });
    return model;
}

} // namespace iosage::train
