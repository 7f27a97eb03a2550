#include "common/property.h"
#include "explore/aggregate/aggregate_cache.h"
#include "explore/aggregate/intervals.h"
#include "explore/exploring.h"

namespace iosage::testing::aggregate_test {
namespace {

using namespace explore;

TEST(Aggregate, ALongCallIsSharedAmongItsPeriodsUnlessKeptWhole) {
    TraceBuilder trace;
    trace.add(0, {"write", "/f", 0.5, 2, 4000});
    const Exploration split = explored(aggregate_of(trace, {.width = nanoseconds_per_second}));
    EXPECT_EQ(subject_of(split, "time", "0 to 1 s").totals.writes.bytes, 1000);
    EXPECT_EQ(subject_of(split, "time", "1 to 2 s").totals.seconds(), 1);
    EXPECT_EQ(subject_of(split, "time", "1 to 2 s").totals.calls(), 0);
    const Exploration whole = explored(aggregate_of(trace, {.width = nanoseconds_per_second, .whole_calls = true}));
    EXPECT_EQ(subject_of(whole, "time", "1 to 2 s").totals.seconds(), 2);
}

PROPERTY(Aggregate, LosesNothingAndIsTheSameOnAnyNumberOfThreads) {
    TraceBuilder trace;
    const int count = *rc::gen::inRange(1, 200);
    Cell sum;
    for (int made = 0; made < count; ++made) {
        const int milliseconds = *rc::gen::inRange(0, 3000);
        const int size = *rc::gen::inRange(0, 1 << 24);
        trace.add(*rc::gen::inRange(0, 5), {"read", "/f" + std::to_string(*rc::gen::inRange(0, 9)),
                                            *rc::gen::inRange(0, 90'000) / 1000.0, milliseconds / 1000.0, size});
        sum.time += milliseconds * Nanoseconds{1'000'000};
        sum.bytes += size;
    }
    const Binning binning{.most_cells = *rc::gen::element<std::size_t>(10, 300, 500'000)};
    const Aggregate aggregate = aggregate_of(trace, binning, 1);
    for (const Cell& cell : aggregate.cells) {
        sum.calls += cell.calls;
        sum.time -= cell.time;
        sum.bytes -= cell.bytes;
    }
    RC_ASSERT(sum.calls == count && sum.time == 0 && sum.bytes == 0);
    RC_ASSERT(aggregate_to_bytes(aggregate) == aggregate_to_bytes(aggregate_of(trace, binning, 2)));
}

TEST(Aggregate, ManyFilesLengthenThePeriodsButNotTheTimeline) {
    TraceBuilder trace;
    for (int step = 0; step < 20'000; ++step) {
        trace.add(0, {"stat", "/f" + std::to_string(step % 500), step * 0.005});
    }
    const Aggregate aggregate = aggregate_of(trace, {.most_cells = 2000});
    EXPECT_LE(aggregate.cells.size(), 2000U);
    EXPECT_GE(to_seconds(aggregate.bin_width), 32);
    EXPECT_EQ(aggregate.timeline.bin_seconds, 0.125);
    const Exploration exploration = explored(aggregate);
    EXPECT_EQ(subject_of(exploration, "time", "50.00 to 50.12 s").totals.calls(), 25);
    EXPECT_THAT(exploration.warnings, ElementsAre(AllOf(HasSubstr("too many files"), Not(HasSubstr("estimate")))));
    EXPECT_THAT(explored(aggregate, {.within = {{"file", "/f1*"}}}).warnings, ElementsAre(HasSubstr("estimate")));
}

TEST(AggregateFile, ReadsBackWholeAndRefusesAnyDamage) {
    TraceBuilder trace;
    trace.add(1, {"write", "/f", 0.5, 0.01, 4000}).add(1, {.call = "c", .layer = EventLayer::compute});
    const std::string bytes = aggregate_to_bytes(aggregate_of(trace));
    EXPECT_EQ(aggregate_to_bytes(aggregate_from_bytes(bytes).value_or(Aggregate())), bytes);
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        std::string damaged = bytes;
        damaged[at] ^= 1;
        ASSERT_FALSE(aggregate_from_bytes(damaged) || aggregate_from_bytes(bytes.substr(0, at))) << at;
    }
}

TEST(Overlap, GoesByRealIntervalsPerProcess) {
    TraceBuilder trace;
    trace.add(0, {.call = "step", .start = 0, .seconds = 4, .layer = EventLayer::compute})
        .add(0, {.call = "inner", .start = 1, .seconds = 1, .layer = EventLayer::compute});
    trace.add(0, {.call = "read", .start = 3, .seconds = 3, .thread = 1})
        .add(0, {.call = "read", .start = 5, .seconds = 2, .thread = 2});
    trace.add(1, {.call = "step", .start = 4, .seconds = 9, .layer = EventLayer::compute});
    const Overlap overlap = aggregate_of(trace).overlap.value_or(Overlap());
    EXPECT_THAT((std::array{overlap.compute_seconds, overlap.io_seconds, overlap.unoverlapped_seconds}),
                ElementsAre(13, 4, 3));
    EXPECT_FALSE(aggregate_of(TraceBuilder().add(0, {"read"})).overlap);
}

TEST(Overlap, KeepsItsSumBeyondTheIntervalsThatFitInMemory) {
    Intervals io;
    Intervals compute;
    constexpr Nanoseconds calls = 1'200'000;
    for (Nanoseconds call = 0; call < calls; ++call) {
        io.add(call * 1000, call * 1000 + 250);
    }
    compute.add(0, calls * 500);
    EXPECT_DOUBLE_EQ(io.seconds(), 0.3);
    EXPECT_NEAR(io.seconds_within(compute), 0.15, 1e-4);
}

} // namespace
} // namespace iosage::testing::aggregate_test
