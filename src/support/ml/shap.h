#pragma once

#include <span>
#include <vector>

#include "support/ml/forest.h"

namespace iosage::ml {

/// Each feature's share of the margin's distance from its training mean: exact SHAP values, by the
/// path-dependent method of Lundberg, Erion and Lee (arXiv:1802.03888).
std::vector<double> attributions(const Forest& forest, std::span<const float> features);

} // namespace iosage::ml
