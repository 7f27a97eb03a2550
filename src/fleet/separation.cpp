#include <algorithm>
#include <cmath>

#include "fleet/clustering.h"

namespace iosage::fleet {
namespace {

/// A feature that misplaces more than one job in ten does not describe the split.
constexpr double least_accuracy = 0.9;

struct Candidate {
    Separation separation;
    /// Between the two sets' means. Of equally accurate features, the one that differs most says most.
    double gap = 0;
};

Candidate best_threshold(const JobTable& table, std::size_t feature, const Rows& first, const Rows& second) {
    // Each value has the weight by which it moves the accuracy when the threshold passes it.
    std::vector<std::pair<float, double>> values;
    Candidate best{{feature, 0, false, 0.5}};
    for (const Rows* rows : {&first, &second}) {
        const double weight = (rows == &first ? 0.5 : -0.5) / static_cast<double>(rows->size());
        for (const std::uint32_t row : *rows) {
            values.emplace_back(table.points()[row][feature], weight);
            best.gap += 2 * weight * values.back().first;
        }
    }
    std::ranges::sort(values);
    double lead = 0;
    for (std::size_t index = 0; index + 1 < values.size(); ++index) {
        lead += values[index].second;
        const double accuracy = std::round((0.5 + std::abs(lead)) * 1e6) / 1e6;
        if (values[index].first < values[index + 1].first && accuracy > best.separation.accuracy) {
            best.separation = {feature, (values[index].first + values[index + 1].first) / 2, lead < 0, accuracy};
        }
    }
    best.gap = std::abs(best.gap);
    for (const bool is_first : {true, false}) {
        std::size_t below = (is_first ? first : second).size() / 2;
        const auto middle =
            std::ranges::find_if(values, [&](auto value) { return (value.second > 0) == is_first && below-- == 0; });
        best.separation.medians[is_first ? 0 : 1] = middle->first;
    }
    return best;
}

} // namespace

std::vector<Separation> find_separations(const JobTable& table, const Rows& first, const Rows& second) {
    std::vector<Candidate> candidates(table.features.size());
    for (std::size_t feature = 0; feature < candidates.size(); ++feature) {
        candidates[feature] = best_threshold(table, feature, first, second);
    }
    std::ranges::stable_sort(candidates, std::greater(),
                             [](const Candidate& one) { return std::pair(one.separation.accuracy, one.gap); });
    std::vector<Separation> found;
    for (const bool wants_shares : {true, false}) {
        for (const Candidate& one : candidates) {
            if (one.separation.accuracy >= least_accuracy &&
                table.features[one.separation.feature].is_share == wants_shares) {
                found.push_back(one.separation);
            }
        }
        if (!found.empty()) {
            return found;
        }
    }
    return {candidates.at(0).separation};
}

} // namespace iosage::fleet
