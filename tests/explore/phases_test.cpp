#include <cmath>

#include "explore/aggregate/counter_aggregate.h"
#include "explore/exploring.h"

namespace iosage::testing::phases_test {
namespace {

using namespace explore;

/// Eight ranks checkpoint for 4 s every 60 s, while rank 0 logs all the time.
Phases checkpoints(double slow_rank_seconds, double first_phase_seconds = 0) {
    TraceBuilder trace(600);
    for (int rank = 0; rank < 8; ++rank) {
        trace.add(rank, {"open", "/in", 0, first_phase_seconds * 8})
            .add(rank, {"read", "/in", 0, 1, std::llround(first_phase_seconds * 1e11)});
        for (int start = 55; start < 600; start += 60) {
            trace.repeat(
                rank, 8,
                {"write", "/ckpt", static_cast<double>(start), (rank == 5 ? slow_rank_seconds : 4) / 8, 64 * MiB});
        }
    }
    for (int second = 0; second < 600; ++second) {
        trace.add(0, {"write", "/log", static_cast<double>(second), 0.001, 80});
    }
    return find_phases(aggregate_of(trace).timeline);
}

TEST(Phases, HaveTheirPeriodDespiteALog) {
    const Phases phases = checkpoints(4);
    EXPECT_EQ(phases.period_seconds, 60);
    EXPECT_EQ(phases.list.back().bytes_written, 8.0 * 8 * 64 * MiB + 4 * 80);
    EXPECT_EQ(phases.list.back().processes, 8U);
    EXPECT_THAT(phases.stragglers, IsEmpty());
    EXPECT_THAT(describe_when(phases, 600), HasSubstr("phases of about 4.0 s, every 1 min"));
}

TEST(Phases, AGiantFirstOneDoesNotHideTheRest) {
    EXPECT_EQ(checkpoints(4, 2).list.size(), 11U);
}

TEST(Phases, AStragglerIsNamedWithItsDelay) {
    const Phases phases = checkpoints(20);
    ASSERT_EQ(phases.stragglers.size(), 1U);
    EXPECT_EQ(phases.stragglers[0].process, "rank 5");
    EXPECT_EQ(phases.stragglers[0].phases, 10U);
    EXPECT_NEAR(phases.stragglers[0].late_seconds, 155, 10);
}

TEST(Phases, UnevenOrSteadyWorkHasNoPeriod) {
    TraceBuilder uneven;
    for (const double start : {3, 20, 27, 70, 95}) {
        uneven.add(0, {"write", "/f", start, 1, MiB});
    }
    const Phases phases = find_phases(aggregate_of(uneven).timeline);
    EXPECT_EQ(phases.list.size(), 5U);
    EXPECT_FALSE(phases.period_seconds);
    EXPECT_EQ(
        describe_when(find_phases(aggregate_of(TraceBuilder().repeat(0, 99, {"read", "/f", 0, 1, MiB})).timeline), 100),
        "throughout the run");
    EXPECT_EQ(describe_when(find_phases({}), 100), "");
}

TEST(Phases, AHeatmapAloneGivesThem) {
    Profile profile;
    for (int rank = 0; rank < 8; ++rank) {
        Heatmap heatmap{16592106915301738621U, rank, 2, std::vector<std::int64_t>(100), std::vector<std::int64_t>(100)};
        for (std::size_t bin = 0; bin < 100; ++bin) {
            const std::size_t length = rank == 2 ? 10 : 2;
            heatmap.bytes_written[bin] = bin % 25 < length ? static_cast<std::int64_t>(GiB / length) : 0;
        }
        profile.heatmaps.push_back(heatmap);
    }
    const Phases phases = find_phases(heatmap_timeline(profile));
    EXPECT_EQ(phases.period_seconds, 50);
    EXPECT_EQ(phases.stragglers.at(0).process, "rank 2");
}

} // namespace
} // namespace iosage::testing::phases_test
