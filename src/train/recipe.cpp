#include "train/recipe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/limits.h"
#include "base/text.h"
#include "detect/model.h"

namespace iosage::train {
namespace {

constexpr int recipe_format = 1;
constexpr int most_trees = 100'000;

/// XGBoost ignores a name that it does not know.
constexpr std::array<std::string_view, 15> xgboost_parameters{
    "max_depth",         "eta",     "subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode",
    "min_child_weight",  "gamma",   "alpha",     "lambda",           "max_delta_step",    "tree_method",
    "num_parallel_tree", "max_bin", "max_leaves"};

PatternRecipe read_pattern(const Node& entry, detect::FeatureSet set) {
    entry.allow_keys({"features"});
    PatternRecipe pattern{entry.key(), {}};
    if (const Node* features = entry.find("features")) {
        for (const Node& feature : features->items()) {
            pattern.inputs.push_back(detect::read_classifier_input(feature, set));
        }
    }
    if (pattern.inputs.empty()) {
        for (std::size_t feature = 0; feature < detect::feature_names(set).size(); ++feature) {
            pattern.inputs.push_back({feature, 0});
        }
    }
    return pattern;
}

void read_parameters(const Node& table, Recipe& recipe) {
    for (const Node& entry : table.members()) {
        entry.locate_errors([&] {
            recipe.set(entry.key(),
                       entry.type() == Node::Type::text ? entry.text() : fmt::format("{}", entry.number()));
        });
    }
}

Recipe read_recipe(const Node& root) {
    root.allow_keys({"format", "feature_set", "data", "threshold", "seeds", "counterexamples", "weak_share",
                     "parameters", "patterns"});
    if (root.at("format").integer(1, INT32_MAX) > recipe_format) {
        throw root.at("format").error("the recipe is for a newer IOSage", "update IOSage");
    }
    Recipe recipe;
    recipe.feature_set = detect::read_feature_set(root.at("feature_set"));
    recipe.data = root.texts_or_none("data");
    recipe.threshold = root.at("threshold").number(0, 1);
    recipe.learns_from_counterexamples = root.flag_or("counterexamples", false);
    if (const Node* seeds = root.find("seeds"); seeds != nullptr && !seeds->items().empty()) {
        recipe.seeds.clear();
        for (const Node& seed : seeds->items()) {
            recipe.seeds.push_back(static_cast<int>(seed.integer(0, INT32_MAX)));
        }
    }
    if (const Node* share = root.find("weak_share")) {
        recipe.weak_share = share->number(0, 1);
    }
    if (const Node* parameters = root.find("parameters")) {
        read_parameters(*parameters, recipe);
    }
    for (const Node& entry : root.at("patterns").members()) {
        recipe.patterns.push_back(read_pattern(entry, recipe.feature_set));
    }
    if (recipe.patterns.empty()) {
        throw root.at("patterns").error("the recipe names none", "add a table such as [patterns.access_granularity]");
    }
    return recipe;
}

} // namespace

std::vector<std::string> Recipe::pattern_names() const {
    std::vector<std::string> names;
    std::ranges::transform(patterns, std::back_inserter(names), &PatternRecipe::name);
    std::erase(names, detect::healthy_label);
    return names;
}

void Recipe::set(const std::string& parameter, const std::string& value) {
    const auto number = [&](double lowest, double highest) {
        const auto parsed = parse_real(value);
        if (!parsed || !(*parsed >= lowest) || *parsed > highest) {
            throw usage_error(fmt::format("\"{}\" is no value for {}", value, parameter),
                              fmt::format("use a number from {} to {}", lowest, highest));
        }
        return *parsed;
    };
    if (parameter == "trees") {
        boosting.trees = static_cast<int>(number(1, most_trees));
    } else if (parameter == "weak_weight") {
        weak_weight = number(0, 1e6);
    } else if (parameter == "trusted_weight") {
        trusted_weight = number(1e-6, 1e6);
    } else if (parameter == "most_positive_weight") {
        most_positive_weight = number(1, 1e6);
    } else if (std::ranges::find(xgboost_parameters, parameter) != xgboost_parameters.end()) {
        if (parameter == "max_depth") {
            number(1, static_cast<double>(limits::tree_depth));
        }
        boosting.parameters[parameter] = value;
    } else {
        throw usage_error(fmt::format("unknown parameter \"{}\"", parameter),
                          fmt::format("use trees, weak_weight, trusted_weight, most_positive_weight, {}",
                                      fmt::join(xgboost_parameters, ", ")));
    }
}

Recipe load_recipe(const std::string& name_or_path, const KnowledgeFiles& knowledge) {
    const KnowledgeFile file = knowledge.named_or_path("recipes", name_or_path);
    Recipe recipe = read_recipe(parse_toml(file.content, file.source));
    const std::filesystem::path path(name_or_path);
    recipe.name = path.stem();
    for (std::string& data : recipe.data) {
        data = path.parent_path() / data;
    }
    return recipe;
}

} // namespace iosage::train
