#pragma once

#include "forecast/analogues.h"

namespace iosage::forecast {

/// A number for each predictor in a forecast.
struct PerPredictor {
    KernelValues trained{};
    /// The analogues in the stream's own past.
    KernelValues own{};
    float order_one = 0;
    float repeat_last = 0;
};

/// The weights of the predictors, by the step and by how well the two memories match. They follow each predictor's
/// recent part in the right answers, which is online expectation-maximisation of a mixture.
class MixtureWeights {
public:
    /// Steps up to each of these share their weights, which are learned at that step.
    static constexpr std::array<std::size_t, 7> step_limits{1, 2, 4, 10, 24, 50, longest_horizon};

    /// Without `has_own_past`, those predictors have no weight.
    explicit MixtureWeights(bool has_own_past);

    /// They add up to 1.
    [[nodiscard]] const PerPredictor& weights(std::size_t step, std::size_t trained_grade, std::size_t own_grade) const;
    /// `support` is the probability that each predictor gave to the call that came.
    void learn(std::size_t step, std::size_t trained_grade, std::size_t own_grade, const PerPredictor& support);
    /// From now on, about so many of the last updates count.
    void remember(float updates) { remembered_updates_ = updates; }

private:
    struct Cell {
        PerPredictor initial;
        PerPredictor weights;
        float updates = 0;
    };

    static std::size_t cell_of(std::size_t step, std::size_t trained_grade, std::size_t own_grade);

    float remembered_updates_ = 1;
    std::array<Cell, step_limits.size() * Analogues::grade_count * Analogues::grade_count> cells_;
};

} // namespace iosage::forecast
