#include "support/ml/booster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xgboost/c_api.h>

#include <bit>
#include <cmath>

#include "base/node.h"
#include "base/shared_library.h"

namespace iosage::ml {
namespace {

const SharedLibrary& xgboost() {
    static const SharedLibrary library("XGBoost", {IOSAGE_XGBOOST_LIBRARY, "libxgboost.so.0", "libxgboost.so"},
                                       "install libxgboost0 (Debian, Ubuntu) or libxgboost (conda-forge)");
    return library;
}

void check(int status) {
    if (status != 0) {
        const std::string_view message = IOSAGE_FUNCTION(xgboost(), XGBGetLastError)();
        throw Error(ErrorKind::invalid, "XGBoost", message.substr(0, message.find("\nStack trace")),
                    "check the recipe's parameters");
    }
}

/// Copies a tree out of XGBoost's JSON, leaving behind the nodes that pruning cut off.
std::uint32_t copy_subtree(const Node& tree, std::size_t index, Forest& forest) {
    const auto field = [&](std::string_view name) {
        const Node& value = tree.at(name).items().at(index);
        return value.type() == Node::Type::flag ? static_cast<double>(value.flag()) : value.number();
    };
    const auto position = static_cast<std::uint32_t>(forest.nodes.size());
    forest.nodes.emplace_back();
    TreeNode node;
    node.value = static_cast<float>(field("split_conditions"));
    node.cover = static_cast<float>(field("sum_hessian"));
    if (field("left_children") >= 0) {
        node.feature = static_cast<std::int32_t>(field("split_indices"));
        node.missing_goes_below = field("default_left") != 0;
        node.below = copy_subtree(tree, static_cast<std::size_t>(field("left_children")), forest);
        node.above = copy_subtree(tree, static_cast<std::size_t>(field("right_children")), forest);
    }
    forest.nodes[position] = node;
    return position;
}

} // namespace

Booster::Booster(const TrainingSet& data, const BoostingSettings& settings) {
    DMatrixHandle matrix = nullptr;
    check(IOSAGE_FUNCTION(xgboost(), XGDMatrixCreateFromMat_omp)(data.values.data(), data.labels.size(), data.columns,
                                                                 NAN, &matrix, 1));
    matrix_ = {matrix, IOSAGE_FUNCTION(xgboost(), XGDMatrixFree)};
    const auto set_column = [&](const char* name, const std::vector<float>& column) {
        const std::string array =
            fmt::format(R"({{"data": [{}, true], "shape": [{}], "typestr": "{}f4", "version": 3}})",
                        reinterpret_cast<std::uintptr_t>(column.data()), column.size(),
                        std::endian::native == std::endian::little ? '<' : '>');
        check(IOSAGE_FUNCTION(xgboost(), XGDMatrixSetInfoFromInterface)(matrix, name, array.c_str()));
    };
    set_column("label", data.labels);
    set_column("weight", data.weights);

    BoosterHandle booster = nullptr;
    check(IOSAGE_FUNCTION(xgboost(), XGBoosterCreate)(&matrix, 1, &booster));
    booster_ = {booster, IOSAGE_FUNCTION(xgboost(), XGBoosterFree)};
    auto parameters = settings.parameters;
    // XGBoost's defaults for these two changed between 1.7 and 2.0.
    parameters.emplace("tree_method", "exact");
    parameters["base_score"] = settings.is_regression ? "0" : "0.5";
    parameters["objective"] = settings.is_regression ? "reg:squarederror" : "binary:logistic";
    parameters["nthread"] = "1";
    parameters["verbosity"] = "0";
    parameters["seed"] = std::to_string(settings.seed);
    if (!settings.directions.empty()) {
        parameters["monotone_constraints"] = fmt::format("({})", fmt::join(settings.directions, ","));
    }
    for (const auto& [name, value] : parameters) {
        check(IOSAGE_FUNCTION(xgboost(), XGBoosterSetParam)(booster, name.c_str(), value.c_str()));
    }
    const auto update = IOSAGE_FUNCTION(xgboost(), XGBoosterUpdateOneIter);
    for (int round = 0; round < settings.trees; ++round) {
        check(update(booster, round, matrix));
    }
}

Forest Booster::forest() const {
    bst_ulong length = 0;
    const char* text = nullptr;
    check(IOSAGE_FUNCTION(xgboost(), XGBoosterSaveModelToBuffer)(booster_.get(), R"({"format": "json"})", &length,
                                                                 &text));
    const Node model = parse_json({text, length}, "XGBoost's model");
    Forest forest;
    for (const Node& tree : model.at("learner").at("gradient_booster").at("model").at("trees").items()) {
        forest.roots.push_back(copy_subtree(tree, 0, forest));
    }
    return forest;
}

std::vector<float> Booster::predict_training_rows(Output output) const {
    const std::string request = fmt::format(
        R"({{"type": {}, "training": false, "iteration_begin": 0, "iteration_end": 0, "strict_shape": false}})",
        static_cast<int>(output));
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* values = nullptr;
    check(IOSAGE_FUNCTION(xgboost(), XGBoosterPredictFromDMatrix)(booster_.get(), matrix_.get(), request.c_str(),
                                                                  &shape, &dimensions, &values));
    return {values, values + shape[0] * (dimensions > 1 ? shape[1] : 1)};
}

} // namespace iosage::ml
