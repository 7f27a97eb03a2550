#include "forecast/trust.h"

#include <algorithm>
#include <cmath>

namespace iosage::forecast {
namespace {

/// The first lessons count as if so many had gone before.
constexpr float assumed_lessons = 10.0F;
/// A voice keeps this part of its first weight, so that it can come back.
constexpr float least_part = 0.01F;

template <class Change> void for_each_voice(Voices& target, const Voices& other, Change change) {
    for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
        change(target.trained[kernel], other.trained[kernel]);
        change(target.own[kernel], other.own[kernel]);
    }
    change(target.order_one, other.order_one);
    change(target.repeat_last, other.repeat_last);
}

void blend(Voices& target, const Voices& other, float part) {
    for_each_voice(target, other, [&](float& weight, float goal) { weight += part * (goal - weight); });
}

/// After an exact match the strictest kernel leads: it alone can count the rounds of a long loop.
KernelValues among_kernels(float weight, std::size_t grade) {
    const float strictest = grade == 0 ? 4 : 1;
    const float each = weight / (kernel_count - 1 + strictest);
    return {each, each, each, each * strictest};
}

/// The memory that matches better starts with more weight. At equal grades that is the training runs, which also know
/// what ends a loop.
Voices initial_weights(std::size_t trained_grade, std::size_t own_grade, bool has_own_past) {
    constexpr float simple_voice = 0.05F;
    const float lead = static_cast<float>(own_grade) - static_cast<float>(trained_grade) + 0.5F;
    const float own_part = has_own_past ? 1 / (1 + std::pow(4.0F, lead)) : 0;
    const float both = 1 - 2 * simple_voice;
    return {among_kernels(both * (1 - own_part), trained_grade), among_kernels(both * own_part, own_grade),
            simple_voice, simple_voice};
}

} // namespace

Trust::Trust(bool has_own_past) {
    for (std::size_t trained = 0; trained < Analogues::grade_count; ++trained) {
        for (std::size_t own = 0; own < Analogues::grade_count; ++own) {
            const Voices weights = initial_weights(trained, own, has_own_past);
            for (const std::size_t step : rungs) {
                cells_[cell_of(step, trained, own)] = {weights, weights, assumed_lessons};
            }
        }
    }
}

std::size_t Trust::cell_of(std::size_t step, std::size_t trained_grade, std::size_t own_grade) {
    const auto rung = static_cast<std::size_t>(std::lower_bound(rungs.begin(), rungs.end(), step) - rungs.begin());
    return (rung * Analogues::grade_count + trained_grade) * Analogues::grade_count + own_grade;
}

const Voices& Trust::weights(std::size_t step, std::size_t trained_grade, std::size_t own_grade) const {
    return cells_[cell_of(step, trained_grade, own_grade)].weights;
}

void Trust::learn(std::size_t step, std::size_t trained_grade, std::size_t own_grade, const Voices& support) {
    Cell& cell = cells_[cell_of(step, trained_grade, own_grade)];
    Voices credit = support;
    float sum = 0;
    for_each_voice(credit, cell.weights, [&](float& part, float weight) {
        part *= weight;
        sum += part;
    });
    // Nobody saw it coming.
    if (sum < 1e-4F) {
        return;
    }
    for_each_voice(credit, cell.initial,
                   [&](float& part, float first) { part = (1 - least_part) * part / sum + least_part * first; });
    cell.lessons = std::min(cell.lessons + 1, remembered_lessons_);
    blend(cell.weights, credit, 1 / cell.lessons);
}

} // namespace iosage::forecast
