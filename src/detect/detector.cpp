#include "detect/detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "detect/behaviour_features.h"
#include "detect/rules.h"
#include "support/ml/forest.h"

namespace iosage::detect {
namespace {

constexpr std::size_t most_evidence = 3;
/// Weaker attributions than this share of the strongest are noise to a reader.
constexpr double least_relative_contribution = 0.05;

/// Gives each unknown input its least alarming value, and says whether there was one.
bool assume_the_best(const PatternClassifier& pattern, std::span<float> inputs) {
    bool any_unknown = false;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (std::isnan(inputs[index]) && pattern.inputs[index].direction != 0) {
            inputs[index] = pattern.inputs[index].direction > 0 ? -INFINITY : INFINITY;
            any_unknown = true;
        }
    }
    return any_unknown;
}

/// With an unknown input the probability is a lower bound, which says something only if it is high.
std::optional<double> predict(const PatternClassifier& pattern, std::span<const float> features) {
    std::vector<float> inputs = pattern.select(features);
    const bool is_lower_bound = assume_the_best(pattern, inputs);
    const double probability = pattern.forest.probability(inputs);
    return is_lower_bound && probability < 0.5 ? std::nullopt : std::optional(probability);
}

std::vector<Evidence> rule_evidence(std::string_view pattern, std::span<const float> totals) {
    std::vector<Evidence> evidence;
    for (const FiredRule& rule : apply_rules(totals)) {
        if (rule.pattern == pattern) {
            evidence.push_back({std::string(rule.code), fmt::format("{} (rule {})", rule.reason, rule.code)});
        }
    }
    return evidence;
}

Evidence describe(FeatureSet set, std::size_t feature, float value, float healthy, const Behaviour& behaviour) {
    Evidence evidence;
    evidence.feature = feature_names(set)[feature];
    bool compares_with_healthy = true;
    if (set == FeatureSet::behaviour) {
        const BehaviourFeature& definition = behaviour_features()[feature];
        evidence.value = definition.measure(behaviour);
        evidence.text = definition.describe(behaviour);
        // The sentence gives the whole job's count. The model counts on a few ranks only, so the two cannot be
        // compared.
        compares_with_healthy = definition.name.ends_with("_share") || definition.name.starts_with("bytes_per");
    } else {
        evidence.value = value;
        evidence.text = fmt::format("{} is {}", evidence.feature, format_feature(set, feature, value));
    }
    if (!std::isnan(healthy)) {
        evidence.healthy_value = plain_value(set, feature, healthy);
        if (compares_with_healthy) {
            evidence.text += fmt::format("; healthy jobs: {}", format_feature(set, feature, healthy));
        }
    }
    return evidence;
}

} // namespace

std::optional<double> Detector::probability(std::string_view pattern, const Scope& scope) const {
    const PatternClassifier* trained = model_ && !judges_totals() ? model_->find(pattern) : nullptr;
    return trained != nullptr ? predict(*trained, scope.features) : std::nullopt;
}

std::optional<double> Detector::probability(std::string_view pattern, const Observation& observation) const {
    if (!judges_totals()) {
        std::optional<double> greatest;
        for (const Scope& scope : observation.scopes) {
            const auto own = probability(pattern, scope);
            // That one family is fine does not clear a job whose other files cannot be judged.
            if (!scope.family || greatest || own > 0.5) {
                greatest = std::max(greatest, own);
            }
        }
        return greatest;
    }
    if (observation.totals.empty()) {
        return std::nullopt;
    }
    if (model_) {
        const PatternClassifier* trained = model_->find(pattern);
        return trained != nullptr ? predict(*trained, observation.totals) : std::nullopt;
    }
    if (!rules_can_judge(pattern, observation.totals)) {
        return std::nullopt;
    }
    return rule_evidence(pattern, observation.totals).empty() ? 0 : 1;
}

std::vector<Evidence> Detector::explain(std::string_view pattern, const Observation& observation,
                                        const Scope& scope) const {
    const PatternClassifier* trained = model_ ? model_->find(pattern) : nullptr;
    if (!model_ || trained == nullptr) {
        return rule_evidence(pattern, observation.totals);
    }
    std::vector<float> inputs = trained->select(judges_totals() ? observation.totals : scope.features);
    assume_the_best(*trained, inputs);
    const std::vector<double> contributions = ml::attributions(trained->forest, inputs);
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (contributions[index] > 0 && std::isfinite(inputs[index])) {
            order.push_back(index);
        }
    }
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return contributions[index]; });
    std::vector<Evidence> evidence;
    for (const std::size_t index : order) {
        if (evidence.size() == most_evidence ||
            contributions[index] < least_relative_contribution * contributions[order[0]]) {
            break;
        }
        evidence.push_back(describe(model_->feature_set, trained->inputs[index].feature, inputs[index],
                                    trained->medians[index].healthy, scope.behaviour));
        evidence.back().contribution = contributions[index];
    }
    return evidence;
}

} // namespace iosage::detect
