#include "train/evaluation.h"

#include <algorithm>

#include "base/statistics.h"
#include "train/trainer.h"

namespace iosage::train {
namespace {

ml::Confusion per_seed(ml::Confusion sum, std::size_t seeds) {
    const auto count = static_cast<double>(seeds);
    return {sum.hits / count, sum.false_alarms / count, sum.misses / count};
}

void add_if_known(std::vector<double>& values, std::optional<double> value) {
    if (value) {
        values.push_back(*value);
    }
}

std::optional<double> probability_of(const Prediction& prediction, std::string_view label) {
    const auto found = prediction.probabilities.find(label);
    return found == prediction.probabilities.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

Scores score(const std::vector<Prediction>& predictions, const std::vector<std::string>& patterns, double threshold) {
    Scores scores;
    scores.by_pattern.resize(patterns.size());
    scores.runs = predictions.size();
    std::optional<ml::Confusion> healthy_model;
    for (const Prediction& prediction : predictions) {
        const LabelledRun& run = *prediction.run;
        bool any_detected = false;
        for (std::size_t index = 0; index < patterns.size(); ++index) {
            const auto probability = probability_of(prediction, patterns[index]);
            const bool detected = probability > threshold;
            if (const auto truth = run.label(patterns[index])) {
                any_detected = any_detected || detected;
                scores.by_pattern[index].count(*truth, detected);
                scores.patterns.count(*truth, detected);
                scores.by_family[run.family].count(*truth, detected);
                if (*truth != detected) {
                    scores.mistakes.push_back({run.name, patterns[index], detected, probability});
                }
            }
        }
        if (const auto healthy = run.label(detect::healthy_label)) {
            scores.healthy_runs += *healthy ? 1 : 0;
            scores.healthy_flagged += *healthy && any_detected ? 1 : 0;
            scores.as_gate.count(*healthy, !any_detected);
            if (const auto probability = probability_of(prediction, detect::healthy_label)) {
                healthy_model = healthy_model.value_or(ml::Confusion());
                healthy_model->count(*healthy, *probability > threshold);
                scores.by_family[run.family].count(*healthy, *probability > threshold);
            }
        }
    }
    scores.as_gate += scores.patterns;
    if (healthy_model) {
        scores.with_healthy_model = (*healthy_model += scores.patterns);
    }
    return scores;
}

std::vector<Prediction> predict(const detect::Detector& detector, const RunList& runs,
                                const std::vector<std::string>& patterns) {
    std::vector<Prediction> predictions;
    for (const LabelledRun* run : runs) {
        Prediction& prediction = predictions.emplace_back();
        prediction.run = run;
        const auto add = [&](std::string_view label) {
            if (const auto probability = detector.probability(label, run->observation)) {
                prediction.probabilities.emplace(label, *probability);
            }
        };
        std::ranges::for_each(patterns, add);
        add(detect::healthy_label);
    }
    return predictions;
}

Trials cross_validate(const Recipe& recipe, const RunList& runs, SplitKind split, std::size_t fold_count,
                      unsigned threads, const std::function<void(std::size_t, std::size_t)>& on_progress) {
    Trials trials;
    std::size_t done = 0;
    for (const int seed : recipe.seeds) {
        std::vector<Prediction>& predictions = trials.emplace_back();
        const std::vector<Fold> folds = make_folds(runs, split, fold_count, seed);
        for (const Fold& fold : folds) {
            const detect::Detector detector(train_model(recipe, fold.train, seed, threads));
            const std::vector<Prediction> left_out = predict(detector, fold.test, recipe.pattern_names());
            predictions.insert(predictions.end(), left_out.begin(), left_out.end());
            on_progress(++done, folds.size() * recipe.seeds.size());
        }
    }
    return trials;
}

Evaluation summarise(const Trials& trials, const std::vector<std::string>& patterns, double threshold) {
    Evaluation result;
    result.threshold = threshold;
    result.seeds = trials.size();
    std::vector<double> micro_f1;
    std::vector<double> gate_f1;
    std::vector<ml::Confusion> by_pattern(patterns.size());
    std::map<std::string, ml::Confusion> by_family;
    for (const std::vector<Prediction>& predictions : trials) {
        const Scores scores = score(predictions, patterns, threshold);
        add_if_known(micro_f1, scores.with_healthy_model.value_or(scores.patterns).f1());
        add_if_known(gate_f1, score(predictions, patterns, detect::default_threshold).as_gate.f1());
        result.label_count = patterns.size() + (scores.with_healthy_model ? 1 : 0);
        result.runs = scores.runs;
        result.healthy_runs = scores.healthy_runs;
        result.healthy_flagged += static_cast<double>(scores.healthy_flagged);
        result.patterns_only += scores.patterns;
        for (std::size_t index = 0; index < patterns.size(); ++index) {
            by_pattern[index] += scores.by_pattern[index];
        }
        for (const auto& [family, confusion] : scores.by_family) {
            by_family[family] += confusion;
        }
        if (&predictions == trials.data()) {
            result.mistakes = scores.mistakes;
        }
    }
    result.micro_f1 = mean(micro_f1);
    result.micro_f1_deviation = standard_deviation(micro_f1);
    result.gate_micro_f1 = mean(gate_f1);
    result.healthy_flagged /= static_cast<double>(result.seeds);
    result.patterns_only = per_seed(result.patterns_only, result.seeds);
    for (std::size_t index = 0; index < patterns.size(); ++index) {
        result.by_pattern.push_back({patterns[index], per_seed(by_pattern[index], result.seeds)});
    }
    for (const auto& [family, confusion] : by_family) {
        if (!family.empty()) {
            result.by_family.push_back({family, per_seed(confusion, result.seeds)});
        }
    }
    return result;
}

} // namespace iosage::train
