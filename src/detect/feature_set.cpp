#include "detect/feature_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "detect/behaviour_features.h"
#include "detect/total_features.h"

namespace iosage::detect {

std::string_view name_of(FeatureSet set) {
    return set == FeatureSet::behaviour ? "behaviour" : "totals";
}

FeatureSet read_feature_set(const Node& name) {
    for (const FeatureSet set : {FeatureSet::behaviour, FeatureSet::totals}) {
        if (name.text() == name_of(set)) {
            return set;
        }
    }
    throw name.error(fmt::format("unknown feature set \"{}\"", name.text()), "the sets are behaviour and totals");
}

int definition_version(FeatureSet set) {
    return set == FeatureSet::behaviour ? behaviour_definition_version : totals_definition_version;
}

const std::vector<std::string>& feature_names(FeatureSet set) {
    static const std::vector<std::string> behaviour_names = [] {
        std::vector<std::string> names;
        for (const BehaviourFeature& feature : behaviour_features()) {
            names.emplace_back(feature.name);
        }
        return names;
    }();
    return set == FeatureSet::behaviour ? behaviour_names : total_feature_names();
}

ClassifierInput read_classifier_input(const Node& text, FeatureSet set) {
    std::string_view name = text.text();
    ClassifierInput input;
    if (name.starts_with('+') || name.starts_with('-')) {
        input.direction = name[0] == '+' ? 1 : -1;
        name.remove_prefix(1);
    }
    const std::vector<std::string>& names = feature_names(set);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw text.error(fmt::format("this IOSage has no {} feature \"{}\"", name_of(set), name),
                         "update IOSage, or use one of " + join(names, ", "));
    }
    input.feature = static_cast<std::size_t>(found - names.begin());
    return input;
}

std::string to_text(ClassifierInput input, FeatureSet set) {
    constexpr std::array signs{"-", "", "+"};
    const int sign = input.direction + 1;
    return signs[static_cast<std::size_t>(sign)] + feature_names(set)[input.feature];
}

double plain_value(FeatureSet set, std::size_t feature, double value) {
    return set == FeatureSet::behaviour ? behaviour_features()[feature].decode(value) : value;
}

std::string format_feature(FeatureSet set, std::size_t feature, double value) {
    if (set == FeatureSet::behaviour) {
        return behaviour_features()[feature].format(plain_value(set, feature, value));
    }
    return std::abs(value) >= 1000 ? format_count(value) : fmt::format("{:.3g}", value);
}

} // namespace iosage::detect
