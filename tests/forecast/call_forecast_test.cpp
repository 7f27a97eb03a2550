#include "base/limits.h"
#include "common/checks.h"
#include "common/dice.h"
#include "common/trace_builder.h"
#include "forecast/call_scores.h"
#include "forecast/made_runs.h"
#include "forecast/run.h"

namespace iosage::testing::call_forecast_test {
namespace {

using namespace forecast;

CallScores scores(const std::vector<std::string>& training, const std::vector<std::string>& test) {
    const forecast::Run run = run_of(training);
    return score_calls(fit_calls({&run}, longest_history), run_of(test));
}

double accuracy(const CallScores& all, std::size_t step, CallMethod method) {
    return all.steps[step - 1].of(method).accuracy.value_or(-1);
}

std::string noise(std::uint64_t seed, std::size_t length, const std::string& letters) {
    Dice dice(seed, 0);
    std::string text;
    while (text.size() < length) {
        text += letters[dice.next() % letters.size()];
    }
    return text;
}

std::vector<std::string> names_in(const forecast::Run& run, std::size_t stream) {
    std::vector<std::string> names;
    for (const TimedCall& call : run.streams.at(stream).calls) {
        names.push_back(run.names[call.name]);
    }
    return names;
}

TEST(CallForecast, ScoresCanBeWorkedOutByHand) {
    // The answers are a, b, a, c; repeating gives a, a, b, a, and the most frequent call is a.
    const CallScores all = scores({"aaab"}, {"aabac"});
    const StepScores& first = all.steps[0];
    EXPECT_EQ(first.rows, 4U);
    EXPECT_EQ(first.changes, 3U);
    EXPECT_EQ(first.of(CallMethod::repeat_last).accuracy, 0.25);
    EXPECT_EQ(first.of(CallMethod::repeat_last).accuracy_on_changes, 0);
    const CallScore& frequent = first.of(CallMethod::most_frequent);
    EXPECT_EQ(frequent.accuracy, 0.5);
    EXPECT_DOUBLE_EQ(frequent.precision.value_or(0), 0.5 / 3);
    EXPECT_DOUBLE_EQ(frequent.recall.value_or(0), 1.0 / 3);
    EXPECT_DOUBLE_EQ(frequent.f1.value_or(0), 2.0 / 3 / 3);
    ASSERT_EQ(all.classes.size(), 3U);
    EXPECT_EQ(all.classes[0].rows, 2U);
    EXPECT_EQ(all.classes[2].name, "c");
    EXPECT_FALSE(all.classes[2].is_in_training);
}

TEST(CallForecast, RowsEndWithTheirProcessAndShortRunsHaveNoScore) {
    const CallScores all = scores({"abcabc"}, {"abcabcabcabc", "ab", "a"});
    EXPECT_EQ(all.steps[0].rows, 12U);
    EXPECT_EQ(all.steps[9].rows, 2U);
    EXPECT_EQ(all.steps[99].rows, 0U);
    EXPECT_EQ(all.steps[99].of(CallMethod::online).accuracy, std::nullopt);
}

TEST(CallForecast, CountsThroughALongRunOfOneCall) {
    const std::string cycle = "o" + repeated("w", 150) + "c";
    const CallScores all = scores({repeated(cycle, 12)}, {repeated(cycle, 20)});
    for (const std::size_t step : horizons) {
        EXPECT_GT(all.steps[step - 1].of(CallMethod::offline).accuracy_on_changes, 0.95) << step;
        EXPECT_GT(all.steps[step - 1].of(CallMethod::online).accuracy_on_changes, 0.95) << step;
    }
}

TEST(CallForecast, LearnsUnseenCallsOnlyOnline) {
    const CallScores all = scores({repeated("ab", 200)}, {repeated("xyzzy", 400)});
    EXPECT_EQ(all.steps[0].of(CallMethod::offline).accuracy_on_changes, 0);
    EXPECT_GT(accuracy(all, 1, CallMethod::online), 0.98);
    EXPECT_GT(accuracy(all, 100, CallMethod::online), 0.95);
    EXPECT_EQ(all.new_sequences, 1);
}

TEST(CallForecast, SeesNeitherItsOwnFutureNorThatOfATwinProcess) {
    const std::string twin = noise(2, 2000, "abcd");
    const CallScores all = scores({noise(1, 2000, "abcd")}, {twin, twin});
    for (const std::size_t step : horizons) {
        EXPECT_NEAR(accuracy(all, step, CallMethod::online), 0.25, 0.04) << step;
    }
}

TEST(CallForecast, KeepsUpWithTheMajorityOnNoise) {
    const CallScores all = scores({noise(1, 4000, "aaabc"), noise(3, 4000, "aaabc")}, {noise(2, 4000, "aaabc")});
    for (const std::size_t step : horizons) {
        EXPECT_GT(accuracy(all, step, CallMethod::online), accuracy(all, step, CallMethod::most_frequent) - 0.01);
    }
}

TEST(CallForecast, FindsTheHistoryThatAPatternNeeds) {
    // Whether x or y comes shows only 31 calls before.
    const std::string pause = repeated("mn", 15);
    std::array<std::string, 2> texts;
    for (std::size_t index = 0; index < texts.size(); ++index) {
        for (const char letter : noise(index, 100, "ab")) {
            texts[index] += letter + pause + repeated(letter == 'a' ? "x" : "y", 2);
        }
    }
    const forecast::Run training = run_of({texts[0]});
    const HistorySweep sweep = sweep_history(fit_calls({&training}, longest_history), run_of({texts[1]}), 2);
    EXPECT_EQ(sweep.tried.size(), 9U);
    EXPECT_EQ(sweep.enough[0], 50U);
}

TEST(CallForecast, AModelStaysBoundedAndKeepsItsShortRuns) {
    const forecast::Run large = run_of({repeated("ab", limits::forecast_calls)});
    const forecast::Run crowd = run_of(std::vector<std::string>(3 * limits::forecast_pieces, "cd"));
    const forecast::Run small = run_of({"xyz"});
    const CallModel model = fit_calls({&large, &crowd, &small}, longest_history);
    EXPECT_LE(model.size(), limits::forecast_calls);
    EXPECT_GT(model.size(), limits::forecast_calls * 9 / 10);
    EXPECT_LE(model.pieces.size(), limits::forecast_pieces);
    EXPECT_EQ(model.pieces.back().size(), 3U);
}

TEST(CallForecast, NamesBeyondTheCodesAreNeverCountedAsRight) {
    forecast::Run test = run_of({repeated("a", 50)});
    for (int name = 0; name < 300; ++name) {
        test.names.insert(test.names.begin(), "call" + std::to_string(name));
    }
    for (TimedCall& call : test.streams[0].calls) {
        call.name = 299;
    }
    const forecast::Run training = run_of({"abab"});
    const CallScores all = score_calls(fit_calls({&training}, 8), test);
    EXPECT_EQ(all.classes.at(0).name, "(unseen)");
    EXPECT_EQ(accuracy(all, 1, CallMethod::online), 0);
    EXPECT_EQ(accuracy(all, 1, CallMethod::repeat_last), 0);
}

TEST(CallForecast, ASingleRunIsSplitAtOneMomentWithAGap) {
    const auto [training, test] = split_by_calls(run_of({repeated("a", 1000), repeated("b", 1000)}), 50, 100);
    ASSERT_EQ(test.streams.size(), 2U);
    EXPECT_EQ(training.size(), 1000U);
    for (const CallStream& stream : test.streams) {
        EXPECT_EQ(stream.calls[0].time, 600'000'000);
    }
    EXPECT_EQ(score_calls(fit_calls({&training}, 50), test).steps[0].rows, 2U * 349);
}

TEST(CallForecast, StreamsMergeThreadsByTimeAndHoldStorageCallsOnly) {
    TraceBuilder trace;
    trace.add(0, {.call = "open", .start = 1}).add(0, {.call = "close", .start = 4});
    trace.add(0, {.call = "read", .start = 2, .thread = 1});
    trace.add(0, {.call = "MPI_File_read", .start = 3, .layer = EventLayer::mpiio, .thread = 1});
    trace.add(1, {.call = "write", .start = 3}).add(2, {.call = "step", .layer = EventLayer::compute});
    const forecast::Run run = read_run(trace, 2).run;
    ASSERT_EQ(run.streams.size(), 2U);
    EXPECT_THAT(names_in(run, 0), ElementsAre("open", "read", "close"));
    EXPECT_THAT(names_in(run, 1), ElementsAre("write"));
    EXPECT_EQ(run.duration(), 3 * nanoseconds_per_second);
}

TEST(CallForecast, ATraceWithoutStorageCallsGivesItsOthers) {
    TraceBuilder trace;
    trace.add(0, {.call = "H5Dwrite", .layer = EventLayer::hdf5});
    EXPECT_THAT(names_in(read_run(trace, 1).run, 0), ElementsAre("H5Dwrite"));
}

} // namespace
} // namespace iosage::testing::call_forecast_test
