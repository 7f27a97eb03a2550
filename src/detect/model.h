#pragma once

#include <string>
#include <vector>

#include "detect/feature_set.h"
#include "support/ml/forest.h"

namespace iosage::detect {

/// The paper's eighth label. It may have a model, which the gate does not use.
inline constexpr std::string_view healthy_label = "healthy";

/// A feature's medians over the training runs, as the model sees it. NaN where there were no such runs.
struct FeatureMedians {
    float with_pattern = 0;
    float without_pattern = 0;
    float healthy = 0;
};

struct PatternClassifier {
    std::string name;
    std::vector<ClassifierInput> inputs;
    std::vector<FeatureMedians> medians; ///< One per input.
    std::size_t runs_with = 0;
    std::size_t runs_without = 0;
    ml::Forest forest;

    /// This pattern's inputs out of a whole feature set.
    [[nodiscard]] std::vector<float> select(std::span<const float> features) const;
};

/// One classifier per pattern.
struct DetectorModel {
    std::string recipe;
    FeatureSet feature_set = FeatureSet::behaviour;
    std::vector<PatternClassifier> patterns;

    [[nodiscard]] const PatternClassifier* find(std::string_view pattern) const;
};

inline constexpr int model_format_version = 1;

std::string model_to_json(const DetectorModel& model);
/// Refuses a model from a newer IOSage, and one whose features now mean something else.
DetectorModel model_from_json(std::string_view text, const std::string& source);

} // namespace iosage::detect
