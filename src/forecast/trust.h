#pragma once

#include "forecast/analogues.h"

namespace iosage::forecast {

/// A number for each voice in a forecast.
struct Voices {
    KernelValues trained{};
    /// The analogues in the stream's own past.
    KernelValues own{};
    float order_one = 0;
    float repeat_last = 0;
};

/// The weights of the voices, by the step and by how well the two memories match. They follow each voice's recent
/// part in the right answers, which is online expectation-maximisation of a mixture.
class Trust {
public:
    /// Steps up to each of these share their weights, which are learned at that step.
    static constexpr std::array<std::size_t, 7> rungs{1, 2, 4, 10, 24, 50, longest_horizon};

    /// Without `has_own_past`, those voices have no weight.
    explicit Trust(bool has_own_past);

    /// They add up to 1.
    [[nodiscard]] const Voices& weights(std::size_t step, std::size_t trained_grade, std::size_t own_grade) const;
    /// `support` is the probability that each voice gave to the call that came.
    void learn(std::size_t step, std::size_t trained_grade, std::size_t own_grade, const Voices& support);
    /// From now on, about so many of the last lessons count.
    void remember(float lessons) { remembered_lessons_ = lessons; }

private:
    struct Cell {
        Voices initial;
        Voices weights;
        float lessons = 0;
    };

    static std::size_t cell_of(std::size_t step, std::size_t trained_grade, std::size_t own_grade);

    float remembered_lessons_ = 1;
    std::array<Cell, rungs.size() * Analogues::grade_count * Analogues::grade_count> cells_;
};

} // namespace iosage::forecast
