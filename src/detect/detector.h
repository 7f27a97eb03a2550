#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/model.h"
#include "detect/observation.h"

namespace iosage::detect {

/// The paper's gate. A lower one misses fewer patterns and raises more false alarms.
inline constexpr double default_threshold = 0.3;

/// Why a pattern was detected.
struct Evidence {
    std::string feature;
    std::string text;
    /// The feature as a plain share, count or size, and its median over the healthy training runs.
    std::optional<double> value;
    std::optional<double> healthy_value;
    /// The feature's SHAP value, in log-odds.
    std::optional<double> contribution;
};

/// Judges observations with a model, or else with Drishti's rules.
class Detector {
public:
    explicit Detector(DetectorModel model) : model_(std::move(model)) {}
    static Detector from_rules() { return {}; }

    [[nodiscard]] const DetectorModel* model() const { return model_ ? &*model_ : nullptr; }
    [[nodiscard]] std::string name() const { return model_ ? model_->recipe : "rules"; }
    [[nodiscard]] bool judges_totals() const { return !model_ || model_->feature_set == FeatureSet::totals; }

    /// The greatest over the job and its families. Empty where the input cannot show the pattern, or the
    /// detector does not know it.
    [[nodiscard]] std::optional<double> probability(std::string_view pattern, const Observation& observation) const;
    /// For one set of files. Empty for a detector that judges totals.
    [[nodiscard]] std::optional<double> probability(std::string_view pattern, const Scope& scope) const;

    /// The features that speak for the pattern, strongest first.
    [[nodiscard]] std::vector<Evidence> explain(std::string_view pattern, const Observation& observation,
                                                const Scope& scope) const;

private:
    Detector() = default;

    std::optional<DetectorModel> model_;
};

} // namespace iosage::detect
