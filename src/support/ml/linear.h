#pragma once

#include <span>
#include <vector>

#include "support/ml/booster.h"

namespace iosage::ml {

/// A linear regression under Huber's loss, which outliers cannot pull far.
class HuberRegression {
public:
    /// It needs a row, and takes no missing values and no weights.
    explicit HuberRegression(const TrainingSet& data);

    [[nodiscard]] double predict(std::span<const float> features) const;

private:
    void fit(const TrainingSet& data, std::span<const double> weights);

    std::vector<double> means_;
    /// The last is the intercept.
    std::vector<double> coefficients_;
};

} // namespace iosage::ml
