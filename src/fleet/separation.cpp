#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "fleet/clustering.h"

namespace iosage::fleet {
namespace {

/// A feature that misplaces more than one job in ten does not describe the split.
constexpr double least_accuracy = 0.9;

/// A smaller difference in the share of the I/O time says little about two sets of jobs.
constexpr double least_cause_gap = 0.25;

/// For a difference between two means of numbers from 0 to 1, which is the largest of so many that were looked at.
/// Hoeffding's inequality bounds its chance.
bool is_beyond_chance(double difference, std::size_t first, std::size_t second, std::size_t tries) {
    constexpr double most_chance = 0.01;
    const double weight = share_of(static_cast<double>(first * second), static_cast<double>(first + second));
    return 2 * static_cast<double>(tries) * std::exp(-2 * difference * difference * weight) <= most_chance;
}

/// These two lines only restate that a job is fast or slow.
bool is_cause(std::string_view line) {
    return line != detect::budget_cause::transfer && line != detect::budget_cause::unexplained;
}

std::vector<double> mean_shares(const JobTable& table, std::span<const std::uint32_t> rows) {
    std::vector<double> shares(table.causes.size());
    for (const std::uint32_t row : rows) {
        for (const BudgetPart& part : table.jobs[row].budget) {
            shares[part.cause] += part.percent / (100 * static_cast<double>(rows.size()));
        }
    }
    return shares;
}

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
    const double accuracy = best.separation.accuracy;
    // A tenth of a share, or twice as much of a count.
    const double least_gap = table.features[feature].is_share ? 0.1 : 0.3;
    best.separation.is_clear = accuracy >= least_accuracy &&
                               std::abs(best.separation.medians[0] - best.separation.medians[1]) >= least_gap &&
                               is_beyond_chance(2 * accuracy - 1, first.size(), second.size(), table.features.size());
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
            if (one.separation.is_clear && table.features[one.separation.feature].is_share == wants_shares) {
                found.push_back(one.separation);
            }
        }
        if (!found.empty()) {
            return found;
        }
    }
    return {candidates.at(0).separation};
}

std::vector<CauseShare> measure_causes(const JobTable& table, Rows rows) {
    const std::size_t jobs = rows.size();
    std::erase_if(rows, [&](std::uint32_t row) { return table.jobs[row].budget[0].percent == 0; });
    if (2 * rows.size() <= jobs) {
        return {};
    }
    const std::vector<double> all = mean_shares(table, rows);
    const std::size_t quarter = std::max<std::size_t>(rows.size() / 4, 1);
    const auto quarter_by = [&](auto order) {
        const auto speed = [&](std::uint32_t row) { return std::pair(table.jobs[row].speed, row); };
        std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(quarter - 1), order, speed);
        return mean_shares(table, std::span(rows).first(quarter));
    };
    const std::vector<double> slowest = quarter_by(std::less());
    const std::vector<double> fastest = quarter_by(std::greater());
    std::vector<CauseShare> causes;
    for (std::size_t cause = 0; cause < all.size(); ++cause) {
        if (const double gap = slowest[cause] - fastest[cause]; all[cause] >= 0.01) {
            causes.push_back({table.causes[cause], all[cause], slowest[cause], fastest[cause],
                              is_cause(table.causes[cause]) && gap >= least_cause_gap &&
                                  is_beyond_chance(gap, quarter, quarter, all.size())});
        }
    }
    std::ranges::stable_sort(causes, std::greater(), &CauseShare::share);
    return causes;
}

std::optional<CauseSeparation> separate_by_cause(const Composition& first, const Composition& second) {
    std::map<std::string, std::array<double, 2>> shares;
    for (const Composition* side : {&first, &second}) {
        for (const CauseShare& cause : side->causes) {
            shares[cause.name][side == &first ? 0 : 1] = cause.share;
        }
    }
    std::optional<CauseSeparation> best;
    double widest = least_cause_gap;
    for (const auto& [name, both] : shares) {
        if (const double gap = std::abs(both[0] - both[1]);
            gap >= widest && is_cause(name) && is_beyond_chance(gap, first.jobs, second.jobs, shares.size())) {
            widest = gap;
            best = {name, both};
        }
    }
    return first.causes.empty() || second.causes.empty() ? std::nullopt : best;
}

} // namespace iosage::fleet
