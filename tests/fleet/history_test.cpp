// What changed over time, on made-up runs: thousands of them cost no logs.
#include "fleet/history/history.h"

#include <gmock/gmock.h>

#include "common/dice.h"

namespace iosage::testing::history_test {
namespace {

using fleet::Regression;
using ::testing::IsEmpty;
using ::testing::SizeIs;

constexpr double first_second = 1'704'067'200;
constexpr double day = 86'400;
constexpr std::uint32_t users = 25;
constexpr std::uint32_t programs = 60;

/// Programs differ in how often they run and in their noise, which has heavy tails. All share each day's load.
fleet::Runs noisy_runs(std::uint64_t seed, std::size_t count = 6000) {
    fleet::Runs runs;
    runs.file_systems.number_of("/scratch");
    for (std::uint32_t program = 0; program < programs; ++program) {
        runs.programs.push_back({runs.users.number_of(std::to_string(program % users)),
                                 runs.applications.number_of(std::to_string(program / 3))});
    }
    Dice dice(seed, 0);
    while (runs.all.size() < count) {
        const auto program = static_cast<std::uint32_t>(programs * std::pow(dice.fraction(), 1.5));
        Dice own(seed, program, 1);
        const double noise = own.spread(0.05, program < 3 ? 0.3 : 0.6);
        const double start = first_second + 90 * day * dice.fraction();
        const double load = Dice(seed, static_cast<std::uint64_t>(start / day), 2).log_normal(0.12);
        const double bytes = own.spread(1e9, 1e12) * dice.spread(0.5, 2);
        const double rate = bytes / own.spread(20, 200) / dice.spread(0.9, 1.1);
        // A burst meets the same state of the machine.
        const double luck = dice.log_normal(noise) * (dice.happens(0.03) ? dice.spread(2, 10) : 1);
        for (std::int64_t burst = dice.happens(0.02) ? dice.between(5, 40) : 1; burst > 0; --burst) {
            runs.all.push_back({.start_time = start + static_cast<double>(burst),
                                .seconds = own.spread(600, 3000),
                                .io_seconds = bytes / rate * load * luck * dice.log_normal(0.05),
                                .bytes = bytes,
                                .processes = 64,
                                .program = program,
                                .is_selected = true});
        }
    }
    std::ranges::sort(runs.all, {}, &fleet::Run::start_time);
    return runs;
}

/// Days count from the first.
template <class Choose> void slow_down(fleet::Runs& runs, double from, double to, double factor, const Choose& choose) {
    for (fleet::Run& run : runs.all) {
        const double time = (run.start_time - first_second) / day;
        run.io_seconds *= time >= from && time < to && choose(run) ? factor : 1;
    }
}

const auto any = [](const fleet::Run&) { return true; };
const auto first_program = [](const fleet::Run& run) { return run.program == 0; };

TEST(History, NoiseGivesNextToNoEvents) {
    std::size_t events = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const fleet::History history = fleet::study_history(noisy_runs(seed, 1000 + 100 * seed));
        events += history.regressions.size() + history.slow_hours.size();
    }
    RecordProperty("events", static_cast<int>(events));
    // The two searches allow one store in a hundred each.
    EXPECT_LE(events, 3);
}

TEST(History, ARegressionAndABadAfternoonAreFoundTogether) {
    std::size_t afternoons = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        fleet::Runs runs = noisy_runs(seed);
        slow_down(runs, 60, 90, 2.5, first_program);
        slow_down(runs, 30.5, 30.75, 4, any);
        const fleet::History history = fleet::study_history(std::move(runs));
        ASSERT_THAT(history.regressions, SizeIs(1)) << seed;
        const Regression& regression = history.regressions[0];
        EXPECT_EQ(regression.scope, Regression::Scope::program);
        EXPECT_EQ(regression.programs, std::vector<std::uint32_t>{0});
        EXPECT_NEAR(static_cast<double>(regression.day), first_second / day + 60, 2);
        EXPECT_NEAR(regression.factor, 2.5, 0.5);
        EXPECT_LE(history.slow_hours.size(), 1) << seed;
        for (const fleet::SlowHours& hours : history.slow_hours) {
            ++afternoons;
            // Only about two jobs start in an hour.
            EXPECT_NEAR(hours.start_time, first_second + 30.5 * day, 3 * 3600) << seed;
            EXPECT_NEAR(hours.end_time, first_second + 30.75 * day, 3 * 3600) << seed;
        }
    }
    RecordProperty("afternoons", static_cast<int>(afternoons));
    EXPECT_GE(afternoons, 18);
}

TEST(History, WhatHappensToAllIsNotOneUsersFault) {
    fleet::Runs runs = noisy_runs(1);
    slow_down(runs, 50, 90, 3, [](const fleet::Run& run) { return run.program < 3; });
    fleet::History history = fleet::study_history(std::move(runs));
    ASSERT_THAT(history.regressions, SizeIs(1));
    EXPECT_EQ(history.regressions[0].scope, Regression::Scope::application);
    EXPECT_THAT(history.slow_hours, IsEmpty());

    runs = noisy_runs(1);
    slow_down(runs, 50, 90, 2, any);
    history = fleet::study_history(std::move(runs));
    ASSERT_THAT(history.regressions, SizeIs(1));
    EXPECT_EQ(history.regressions[0].scope, Regression::Scope::file_system);
}

TEST(History, LookAlikesAreNoEvents) {
    const auto expect_none = [](const char* what, const auto& change) {
        fleet::Runs runs = noisy_runs(2);
        change(runs);
        const fleet::History history = fleet::study_history(std::move(runs));
        EXPECT_THAT(history.regressions, IsEmpty()) << what;
        EXPECT_THAT(history.slow_hours, IsEmpty()) << what;
    };
    const auto change_bytes = [](fleet::Runs& runs, double factor) {
        for (fleet::Run& run : runs.all) {
            run.bytes *= run.program == 0 && run.start_time >= first_second + 60 * day ? factor : 1;
        }
    };
    expect_none("it was fixed since", [](fleet::Runs& runs) { slow_down(runs, 40, 80, 3, first_program); });
    expect_none("it became faster", [](fleet::Runs& runs) { slow_down(runs, 0, 60, 3, first_program); });
    expect_none("one user's bad day", [](fleet::Runs& runs) {
        slow_down(runs, 30, 31, 10, [](const fleet::Run& run) { return run.program % users == 0; });
    });
    expect_none("fewer bytes in the same time", [&](fleet::Runs& runs) { change_bytes(runs, 0.45); });
    expect_none("more bytes at the same rate", [&](fleet::Runs& runs) {
        change_bytes(runs, 2.2);
        slow_down(runs, 60, 90, 2.2, first_program);
    });
}

TEST(History, TimeLostToTheStorageIsNoSaving) {
    fleet::Runs runs = noisy_runs(3);
    slow_down(runs, 30, 31, 5, any);
    for (fleet::Run& run : runs.all) {
        run.seconds = std::max(run.seconds, run.io_seconds);
        run.saving = 0.9 * run.io_seconds;
    }
    const fleet::History history = fleet::study_history(std::move(runs));
    ASSERT_THAT(history.slow_hours, SizeIs(1));
    std::size_t hit = 0;
    for (const fleet::Run& run : history.runs.all) {
        hit += run.storage_seconds > 0 ? 1 : 0;
        EXPECT_LE(run.saving, std::max(0.0, 0.9 * run.io_seconds - run.storage_seconds) + 1e-3);
        EXPECT_TRUE(run.storage_seconds == 0 || std::abs(run.start_time - first_second - 30.5 * day) < 0.6 * day);
    }
    EXPECT_EQ(hit, history.slow_hours[0].jobs);
    EXPECT_GT(hit, 40);
}

} // namespace
} // namespace iosage::testing::history_test
