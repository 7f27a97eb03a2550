#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/ml/forest.h"

namespace iosage::ml {

struct TrainingSet {
    std::size_t columns = 0;
    std::vector<float> values; ///< Row after row; NaN is missing.
    std::vector<float> labels;
    std::vector<float> weights;
};

struct BoostingSettings {
    int trees = 100;
    int seed = 0;
    /// Per column: 1 if a greater value may only raise the output, -1 if only lower it, else 0.
    std::vector<int> directions;
    /// XGBoost's own parameters, by its names.
    std::map<std::string, std::string> parameters;
    /// The labels are quantities, whose squared error is minimised, and the margin is their prediction.
    bool is_regression = false;
};

/// A binary classifier or a regression, fitted by XGBoost, which is loaded on first use. One thread, so that the same
/// data and seed give the same trees.
class Booster {
public:
    Booster(const TrainingSet& data, const BoostingSettings& settings);

    [[nodiscard]] Forest forest() const;

    /// XGBoost's own answers on its training rows, against which ours are tested: a margin per row, or
    /// an attribution per column and then the mean margin.
    enum class Output { margins = 1, attributions = 2 };
    [[nodiscard]] std::vector<float> predict_training_rows(Output output) const;

private:
    std::shared_ptr<void> matrix_;
    std::shared_ptr<void> booster_;
};

} // namespace iosage::ml
