#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detect/behaviour.h"

namespace iosage::detect {

/// One aspect of what a job does, free of its size, machine and names.
struct BehaviourFeature {
    std::string_view name;
    std::string_view meaning;
    /// The plain quantity; NaN where the input cannot show it.
    double (*measure)(const Behaviour&);
    /// 0 for a share. Otherwise the model sees log10(1 + quantity / scale), so that it draws its lines
    /// between training runs evenly below the scale and by ratio above it.
    double scale;
    std::string (*format)(double quantity);
    /// A sentence with the job's own numbers.
    std::string (*describe)(const Behaviour&);

    [[nodiscard]] float encode(double quantity) const;
    [[nodiscard]] double decode(double value) const;
};

/// Raise this when a feature comes to mean something else: models record it. Adding one needs no change.
inline constexpr int behaviour_definition_version = 1;

std::span<const BehaviourFeature> behaviour_features();
std::vector<float> encode_behaviour(const Behaviour& behaviour);

} // namespace iosage::detect
