#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/node.h"

namespace iosage::detect {

enum class FeatureSet {
    behaviour, ///< Per job and file family, from the records.
    totals,    ///< The paper's job totals.
};

std::string_view name_of(FeatureSet set);
FeatureSet read_feature_set(const Node& name);
int definition_version(FeatureSet set);
const std::vector<std::string>& feature_names(FeatureSet set);

/// A feature that a pattern's model looks at.
struct ClassifierInput {
    std::size_t feature = 0;
    /// 1 if more of it can only raise the probability, -1 if only lower it, else 0.
    int direction = 0;
};

/// Reads "+name", "-name" or "name".
ClassifierInput read_classifier_input(const Node& text, FeatureSet set);
std::string to_text(ClassifierInput input, FeatureSet set);

/// A model's value of a feature, as a user would say it: "98%", "4 KiB".
std::string format_feature(FeatureSet set, std::size_t feature, double value);
/// The same as a number: a share, a count or bytes.
double plain_value(FeatureSet set, std::size_t feature, double value);

} // namespace iosage::detect
