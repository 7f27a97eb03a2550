#include <cmath>

#include "base/limits.h"
#include "common/checks.h"
#include "forecast/burst_scores.h"
#include "forecast/made_runs.h"

namespace iosage::testing::burst_forecast_test {
namespace {

using namespace forecast;
using Counts = std::vector<std::uint32_t>;

Counts cycles(Counts start, const Counts& cycle, int times) {
    for (int time = 0; time < times; ++time) {
        start.insert(start.end(), cycle.begin(), cycle.end());
    }
    return start;
}

Counts burst_every(std::size_t seconds, int times) {
    Counts cycle(seconds, 2);
    cycle[0] = 100;
    return cycles({}, cycle, times);
}

BurstModel model_of(const Counts& counts, BurstSettings settings = {nanoseconds_per_second}) {
    const forecast::Run run = run_with_counts(counts);
    return fit_bursts({&run}, settings);
}

const BurstScore& score_of(const BurstScores& scores, BurstMethod method) {
    return scores.methods[static_cast<std::size_t>(method)];
}

TEST(BurstForecast, TheThresholdSurvivesSpikesAndLeavesRoomBelowTheBursts) {
    EXPECT_EQ(model_of(cycles({390}, {22, 22, 122}, 6)).threshold, 72);
    EXPECT_EQ(model_of(cycles({90'000, 50'000}, {22, 22, 122}, 6)).threshold, 72);
    EXPECT_EQ(model_of(cycles(cycles({}, {22, 22, 122}, 6), {90'000}, 1)).threshold, 72);
}

TEST(BurstForecast, TheThresholdFindsRareBurstsAndLongOnes) {
    EXPECT_EQ(model_of(burst_every(100, 5)).threshold, 51);
    EXPECT_EQ(model_of(cycles({}, {100, 0, 0, 0, 100}, 9)).threshold, 50);
    EXPECT_EQ(model_of(cycles({}, {2, 2, 100, 100, 100}, 9)).threshold, 51);
}

TEST(BurstForecast, NoneStandsOutAmongEqualWindows) {
    EXPECT_EQ(model_of(Counts(50, 7)).threshold, std::nullopt);
    EXPECT_EQ(model_of(cycles({5000}, {98, 104, 100}, 20)).threshold, std::nullopt);
    const BurstScores scores = score_bursts(model_of(Counts(50, 7)), run_with_counts(Counts(50, 7)), 2);
    EXPECT_EQ(scores.bursts, std::nullopt);
    EXPECT_EQ(score_of(scores, BurstMethod::online).mae_seconds, std::nullopt);
}

TEST(BurstForecast, ScoresCanBeWorkedOutByHand) {
    // The waits are 3, 2, 1, 3, 2, 1, and three rows are censored. The training median is 2.
    const BurstScores scores = score_bursts(model_of(burst_every(3, 9)), run_with_counts(burst_every(3, 3)), 1);
    EXPECT_EQ(scores.bursts, 3U);
    EXPECT_EQ(scores.censored_rows, 3U);
    const BurstScore& median = score_of(scores, BurstMethod::training_median);
    EXPECT_DOUBLE_EQ(median.mae_seconds.value_or(0), 2.0 / 3);
    EXPECT_DOUBLE_EQ(median.rmse_seconds.value_or(0), std::sqrt(2.0 / 3));
    EXPECT_NEAR(median.r_squared.value_or(1), 0, 1e-12);
    EXPECT_EQ(median.precision, std::nullopt);
    EXPECT_EQ(median.recall, 0);
    EXPECT_DOUBLE_EQ(median.censored_accuracy.value_or(0), 2.0 / 3);
    EXPECT_DOUBLE_EQ(score_of(scores, BurstMethod::last_period).mae_seconds.value_or(0), 1.0 / 3);
    const BurstScore& offline = score_of(scores, BurstMethod::offline);
    EXPECT_EQ(offline.mae_seconds, 0);
    EXPECT_EQ(offline.precision, 1);
    EXPECT_EQ(offline.recall, 1);
}

TEST(BurstForecast, OnlineFollowsANewPeriod) {
    const BurstScores scores = score_bursts(model_of(burst_every(5, 30)), run_with_counts(burst_every(12, 30)), 2);
    EXPECT_EQ(scores.period_seconds, 12);
    EXPECT_LT(score_of(scores, BurstMethod::online).mae_seconds, 0.5);
    EXPECT_GT(score_of(scores, BurstMethod::offline).mae_seconds, 4);
}

TEST(BurstForecast, FollowsARhythmThatMisleadsTheLastPeriod) {
    const Counts rhythm = cycles({}, cycles(burst_every(4, 1), burst_every(11, 1), 1), 20);
    const BurstScores scores = score_bursts(model_of(rhythm), run_with_counts(rhythm), 2);
    EXPECT_EQ(scores.period_seconds, std::nullopt);
    EXPECT_EQ(score_of(scores, BurstMethod::offline).mae_seconds, 0);
    EXPECT_GT(score_of(scores, BurstMethod::last_period).mae_seconds, 3);
}

TEST(BurstForecast, PredictionsDoNotDependOnWhatComesLater) {
    const BurstModel model = model_of(cycles({}, {100, 100, 2, 2, 2, 2, 2}, 10));
    const Counts start = cycles(burst_every(7, 4), {100}, 1);
    const BurstScores one = score_bursts(model, run_with_counts(cycles(start, {100}, 9)), 2);
    const BurstScores other = score_bursts(model, run_with_counts(cycles(start, {2, 2, 100}, 3)), 2);
    for (std::size_t row = 0; row < start.size(); ++row) {
        EXPECT_EQ(one.rows[row].predicted, other.rows[row].predicted) << row;
    }
}

TEST(BurstForecast, WindowsMayBeTinyOrHuge) {
    const Counts counts = burst_every(10, 20);
    const BurstScores tiny = score_bursts(model_of(counts, {1, 50}), run_with_counts(counts), 2);
    EXPECT_EQ(tiny.windows, 199 * nanoseconds_per_second + 1);
    EXPECT_EQ(tiny.rows.size(), 10'000U);
    EXPECT_NEAR(tiny.period_seconds.value_or(0), 10, 1e-9);
    EXPECT_EQ(score_of(tiny, BurstMethod::offline).mae_seconds, 0);
    const BurstScores huge = score_bursts(model_of(counts, {limits::longest_time, 50}), run_with_counts(counts), 2);
    EXPECT_EQ(huge.windows, 1);
    EXPECT_THAT(huge.rows, IsEmpty());
}

TEST(BurstForecast, TheDefaultWindowSuitsTheRun) {
    EXPECT_EQ(model_of(Counts(21, 5), {}).window, 200'000'000);
    EXPECT_EQ(model_of(Counts(86'400, 5), {}).window, 50 * nanoseconds_per_second);
}

} // namespace
} // namespace iosage::testing::burst_forecast_test
