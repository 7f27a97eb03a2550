#include "train/scores.h"

#include "detect/model.h"

namespace iosage::train {
namespace {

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

} // namespace iosage::train
