#include "forecast/mixture_weights.h"

#include <algorithm>
#include <cmath>

namespace iosage::forecast {
namespace {

/// The first updates count as if so many had gone before.
constexpr float prior_updates = 10.0F;
/// A predictor keeps this part of its first weight, so that it can come back.
constexpr float least_part = 0.01F;

template <class Change> void for_each_predictor(PerPredictor& target, const PerPredictor& other, Change change) {
    for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
        change(target.trained[kernel], other.trained[kernel]);
        change(target.own[kernel], other.own[kernel]);
    }
    change(target.order_one, other.order_one);
    change(target.repeat_last, other.repeat_last);
}

void blend(PerPredictor& target, const PerPredictor& other, float part) {
    for_each_predictor(target, other, [&](float& weight, float goal) { weight += part * (goal - weight); });
}

/// After an exact match the strictest kernel leads: it alone can count the rounds of a long loop.
KernelValues among_kernels(float weight, std::size_t grade) {
    const float strictest = grade == 0 ? 4 : 1;
    const float each = weight / (kernel_count - 1 + strictest);
    return {each, each, each, each * strictest};
}

/// The memory that matches better starts with more weight. At equal grades that is the training runs, which also know
/// what ends a loop.
PerPredictor initial_weights(std::size_t trained_grade, std::size_t own_grade, bool has_own_past) {
    // The two baselines start low, and gain weight only where the analogues fail.
    constexpr float baseline_weight = 0.05F;
    const float lead = static_cast<float>(own_grade) - static_cast<float>(trained_grade) + 0.5F;
    const float own_part = has_own_past ? 1 / (1 + std::pow(4.0F, lead)) : 0;
    const float both = 1 - 2 * baseline_weight;
    return {among_kernels(both * (1 - own_part), trained_grade), among_kernels(both * own_part, own_grade),
            baseline_weight, baseline_weight};
}

} // namespace

MixtureWeights::MixtureWeights(bool has_own_past) {
    for (std::size_t trained = 0; trained < Analogues::grade_count; ++trained) {
        for (std::size_t own = 0; own < Analogues::grade_count; ++own) {
            const PerPredictor weights = initial_weights(trained, own, has_own_past);
            for (const std::size_t step : step_limits) {
                cells_[cell_of(step, trained, own)] = {weights, weights, prior_updates};
            }
        }
    }
}

std::size_t MixtureWeights::cell_of(std::size_t step, std::size_t trained_grade, std::size_t own_grade) {
    const auto step_group =
        static_cast<std::size_t>(std::lower_bound(step_limits.begin(), step_limits.end(), step) - step_limits.begin());
    return (step_group * Analogues::grade_count + trained_grade) * Analogues::grade_count + own_grade;
}

const PerPredictor& MixtureWeights::weights(std::size_t step, std::size_t trained_grade, std::size_t own_grade) const {
    return cells_[cell_of(step, trained_grade, own_grade)].weights;
}

void MixtureWeights::learn(std::size_t step, std::size_t trained_grade, std::size_t own_grade,
                           const PerPredictor& support) {
    Cell& cell = cells_[cell_of(step, trained_grade, own_grade)];
    PerPredictor credit = support;
    float sum = 0;
    for_each_predictor(credit, cell.weights, [&](float& part, float weight) {
        part *= weight;
        sum += part;
    });
    // Nobody saw it coming.
    if (sum < 1e-4F) {
        return;
    }
    for_each_predictor(credit, cell.initial,
                       [&](float& part, float first) { part = (1 - least_part) * part / sum + least_part * first; });
    cell.updates = std::min(cell.updates + 1, remembered_updates_);
    blend(cell.weights, credit, 1 / cell.updates);
}

} // namespace iosage::forecast
