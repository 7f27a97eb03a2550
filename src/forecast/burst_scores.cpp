#include "forecast/burst_scores.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/statistics.h"
#include "support/ml/confusion.h"

namespace iosage::forecast {
namespace {

/// A sample: more rows make the scores steadier, and the evaluation slower.
constexpr std::int64_t most_rows = 10'000;

/// In windows.
struct Outcome {
    std::int64_t now = 0;
    std::optional<std::int64_t> wait;
    std::array<std::int64_t, burst_method_names.size()> predicted{};
};

std::int64_t by_last_period(std::span<const Burst> past, std::int64_t now, std::int64_t fallback) {
    if (past.size() < 2) {
        return fallback;
    }
    const std::int64_t period = past.back().start - past[past.size() - 2].start;
    return period - (now - past.back().start) % period;
}

Outcome outcome_at(const BurstModel& model, std::int64_t median, std::span<const Burst> bursts, std::int64_t now) {
    const auto next = std::ranges::partition_point(bursts, [&](const Burst& burst) { return burst.start <= now; });
    const std::span past(bursts.begin(), next);
    Outcome outcome{now,
                    std::nullopt,
                    {predict_wait(model, past, now, Learning::online).value_or(median),
                     predict_wait(model, past, now, Learning::offline).value_or(median), median,
                     by_last_period(past, now, median)}};
    if (!past.empty() && now + 1 < past.back().end()) {
        outcome.wait = 1;
    } else if (next != bursts.end()) {
        outcome.wait = next->start - now;
    }
    return outcome;
}

BurstScore score(const std::vector<Outcome>& outcomes, std::size_t method, const BurstScores& scores) {
    const double window = to_seconds(scores.model.window);
    std::vector<double> waits;
    std::vector<double> errors;
    std::vector<double> squares;
    std::vector<double> censored;
    ml::Confusion soon;
    for (const auto& [now, wait, predicted] : outcomes) {
        const std::int64_t guess = predicted[method];
        if (wait) {
            waits.push_back(static_cast<double>(*wait));
            errors.push_back(static_cast<double>(std::abs(guess - *wait)) * window);
            squares.push_back(errors.back() * errors.back());
        } else {
            censored.push_back(now + guess >= scores.windows ? 1 : 0);
        }
        if (wait || now + scores.within_windows < scores.windows) {
            soon.count(wait && *wait <= scores.within_windows, guess <= scores.within_windows);
        }
    }
    BurstScore result{mean(errors), {}, {}, soon.precision(), soon.recall(), mean(censored)};
    if (const auto square = mean(squares)) {
        result.rmse_seconds = std::sqrt(*square);
        if (const double deviation = standard_deviation(waits).value_or(0) * window; deviation > 0) {
            const auto rows = static_cast<double>(waits.size());
            result.r_squared = 1 - *square * rows / (deviation * deviation * (rows - 1));
        }
    }
    return result;
}

BurstRow in_seconds(const Outcome& outcome, double window) {
    const auto seconds = [&](std::int64_t windows) { return static_cast<double>(windows) * window; };
    BurstRow row{seconds(outcome.now), outcome.wait ? std::optional(seconds(*outcome.wait)) : std::nullopt};
    std::ranges::transform(outcome.predicted, row.predicted.begin(), seconds);
    return row;
}

} // namespace

BurstScores score_bursts(const BurstModel& model, const Run& test, std::int64_t within_windows) {
    const Windows windows = count_windows(test, model.window);
    BurstScores scores{model, within_windows, windows.count};
    if (!model.threshold) {
        return scores;
    }
    const std::vector<Burst> bursts = find_bursts(windows, *model.threshold);
    std::int64_t burst_windows = 0;
    for (const Burst& burst : bursts) {
        burst_windows += burst.length;
    }
    scores.burst_windows = burst_windows;
    scores.bursts = bursts.size();
    scores.period_seconds = model.seconds(find_period(intervals_between(bursts), burst_period));
    if (!model.median_wait) {
        return scores;
    }
    std::vector<Outcome> outcomes;
    const std::int64_t stride = (windows.count + most_rows - 1) / most_rows;
    for (std::int64_t first = 0; first < windows.count; first += stride) {
        // A fixed stride could fall in step with the bursts.
        const auto choices = static_cast<std::uint64_t>(std::min(stride, windows.count - first));
        const auto now = first + static_cast<std::int64_t>(mix(0, outcomes.size()) % choices);
        const Outcome& outcome = outcomes.emplace_back(outcome_at(model, *model.median_wait, bursts, now));
        scores.rows.push_back(in_seconds(outcome, to_seconds(model.window)));
        scores.censored_rows += outcome.wait ? 0U : 1U;
    }
    for (std::size_t method = 0; method < scores.methods.size(); ++method) {
        scores.methods[method] = score(outcomes, method, scores);
    }
    return scores;
}

} // namespace iosage::forecast
