#include "detect/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace iosage::detect {
namespace {

constexpr std::string_view format_name = "iosage-model";

void write_pattern(JsonWriter& json, const PatternClassifier& pattern, FeatureSet set) {
    json.begin_object().field("name", pattern.name);
    json.field("runs_with", pattern.runs_with).field("runs_without", pattern.runs_without);
    json.key("features").begin_array();
    for (std::size_t index = 0; index < pattern.inputs.size(); ++index) {
        const FeatureMedians& medians = pattern.medians[index];
        json.begin_object(JsonWriter::Layout::one_line).field("name", to_text(pattern.inputs[index], set));
        json.field("median_with", medians.with_pattern).field("median_without", medians.without_pattern);
        json.field("median_healthy", medians.healthy).end_object();
    }
    json.end_array().key("trees");
    ml::write_forest(json, pattern.forest);
    json.end_object();
}

float read_median(const Node& value) {
    constexpr double largest = std::numeric_limits<float>::max();
    return value.type() == Node::Type::null ? NAN : static_cast<float>(value.number(-largest, largest));
}

PatternClassifier read_pattern(const Node& node, FeatureSet set) {
    PatternClassifier pattern;
    pattern.name = node.at("name").text();
    if (pattern.name.empty() || !std::ranges::all_of(pattern.name, is_name_character)) {
        throw node.at("name").error("a pattern's name may hold only letters, digits and _", "train the model again");
    }
    pattern.runs_with = static_cast<std::size_t>(node.at("runs_with").integer(0, INT32_MAX));
    pattern.runs_without = static_cast<std::size_t>(node.at("runs_without").integer(0, INT32_MAX));
    for (const Node& feature : node.at("features").items()) {
        pattern.inputs.push_back(read_classifier_input(feature.at("name"), set));
        pattern.medians.push_back({read_median(feature.at("median_with")), read_median(feature.at("median_without")),
                                   read_median(feature.at("median_healthy"))});
    }
    pattern.forest = ml::read_forest(node.at("trees"), pattern.inputs.size());
    return pattern;
}

} // namespace

std::vector<float> PatternClassifier::select(std::span<const float> features) const {
    std::vector<float> selected(inputs.size());
    std::ranges::transform(inputs, selected.begin(), [&](ClassifierInput input) { return features[input.feature]; });
    return selected;
}

const PatternClassifier* DetectorModel::find(std::string_view pattern) const {
    const auto found = std::ranges::find(patterns, pattern, &PatternClassifier::name);
    return found == patterns.end() ? nullptr : &*found;
}

std::string model_to_json(const DetectorModel& model) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().field("format", format_name).field("format_version", model_format_version);
    json.field("recipe", model.recipe).field("feature_set", name_of(model.feature_set));
    json.field("feature_definition_version", definition_version(model.feature_set));
    json.key("patterns").begin_array();
    for (const PatternClassifier& pattern : model.patterns) {
        write_pattern(json, pattern, model.feature_set);
    }
    json.end_array().end_object();
    return text + '\n';
}

DetectorModel model_from_json(std::string_view text, const std::string& source) {
    const Node root = parse_json(text, source);
    if (root.type() != Node::Type::table || root.text_or("format", "") != format_name) {
        throw Error(ErrorKind::foreign, source, "not an IOSage model", "make one with: iosage train RECIPE -o FILE");
    }
    if (const auto version = root.at("format_version").integer(1, INT32_MAX); version > model_format_version) {
        throw Error(ErrorKind::unsupported, source,
                    fmt::format("the model has format version {}, and this IOSage reads up to {}", version,
                                model_format_version),
                    "update IOSage, or train the model again with this one");
    }
    DetectorModel model;
    model.recipe = root.at("recipe").text();
    model.feature_set = read_feature_set(root.at("feature_set"));
    if (const auto version = root.at("feature_definition_version").integer(0, INT32_MAX);
        version != definition_version(model.feature_set)) {
        throw Error(
            ErrorKind::unsupported, source,
            fmt::format("the model's features follow definition version {}, and this IOSage computes version {}",
                        version, definition_version(model.feature_set)),
            "update IOSage, or train the model again with this one");
    }
    for (const Node& node : root.at("patterns").items()) {
        PatternClassifier pattern = read_pattern(node, model.feature_set);
        if (model.find(pattern.name) != nullptr) {
            throw node.error(fmt::format("{} is there twice", pattern.name), "train the model again");
        }
        model.patterns.push_back(std::move(pattern));
    }
    if (model.patterns.empty()) {
        throw root.at("patterns").error("the model has none", "train the model again");
    }
    return model;
}

} // namespace iosage::detect
