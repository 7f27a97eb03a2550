#include "explore/character/character.h"

#include <fmt/format.h>

#include "common/dice.h"
#include "explore/compared_runs.h"
#include "explore/exploring.h"
#include "explore/report/character_report.h"

namespace iosage::testing::character_test {
namespace {

using namespace explore;
using Kind = Rhythm::Kind;

/// So many calls at even steps between two times.
void spread(TraceBuilder& trace, std::int64_t rank, const std::string& call, int count, double from, double to) {
    for (int index = 0; index < count; ++index) {
        trace.add(rank, {call, "/data/file", from + (to - from) * index / count, 1e-6, call == "write" ? 4096 : 0});
    }
}

void bursts(TraceBuilder& trace, const std::string& call, double period, double until = 100) {
    for (int burst = 0; 1 + burst * period < until; ++burst) {
        spread(trace, 0, call, 100, 1 + burst * period, 1.2 + burst * period);
    }
}

Characterisation character_of(const Trace& trace, const Binning& binning = {}) {
    return *explored(aggregate_of(trace, binning)).character;
}

Rhythm rhythm_of(const Trace& trace) {
    return character_of(trace).calls.at(0).whole.rhythm;
}

std::string words_for(const std::vector<std::tuple<int, double, double>>& stretches) {
    TraceBuilder trace;
    for (const auto& [count, from, to] : stretches) {
        spread(trace, 0, "read", count, from, to);
    }
    return describe(rhythm_of(trace));
}

TEST(CallsOverTime, SaysWhenACallIsMade) {
    EXPECT_EQ(words_for({{500, 0, 3}}), "at the start only");
    EXPECT_EQ(words_for({{500, 0, 3}, {1, 50, 51}}), "nearly all at the start");
    EXPECT_EQ(words_for({{500, 97, 100}}), "at the end only");
    EXPECT_EQ(words_for({{500, 0, 3}, {100, 98, 100}}), "at the start and the end");
    EXPECT_EQ(words_for({{5000, 0, 100}}), "throughout");
    EXPECT_EQ(words_for({{5000, 0, 1}, {900, 0, 100}}), "mostly at the start; also throughout");
    EXPECT_EQ(words_for({{5000, 30, 50}}), "from 30.0 s to 50.0 s");
    EXPECT_EQ(words_for({{50, 15, 16}, {50, 22, 23}, {50, 71, 72}}), "now and then");
}

TEST(CallsOverTime, FindsAPeriodAloneAfterALargeStartAndAboveASteadyFlow) {
    for (const double period : {1.5, 7.0, 30.0}) {
        for (const auto& [count, until] : {std::pair(0, 0.0), std::pair(200'000, 0.5), std::pair(8000, 100.0)}) {
            TraceBuilder trace;
            bursts(trace, "write", period);
            spread(trace, 0, "write", count, 0, until);
            const Rhythm rhythm = rhythm_of(trace);
            EXPECT_NEAR(rhythm.period_seconds.value_or(0), period, 0.02 * period) << count;
            EXPECT_THAT(describe(rhythm), HasSubstr("periodically, every"));
        }
    }
}

TEST(CallsOverTime, ASteadyFlowHasNoPeriodAtAnyRate) {
    for (int count = 60; count < 20'000; count += count / 7) {
        TraceBuilder trace;
        spread(trace, 0, "read", count, 0, 100);
        EXPECT_EQ(rhythm_of(trace).kind, Kind::throughout) << count;
    }
}

TEST(CallsOverTime, RandomBurstsSeldomSeemPeriodic) {
    Dice dice(7, 0);
    int periodic = 0;
    for (int trial = 0; trial < 500; ++trial) {
        std::vector<double> counts(800);
        for (int burst = 0; burst < 3 + trial % 20; ++burst) {
            counts[static_cast<std::size_t>(dice.between(0, 799))] += 100;
        }
        periodic += find_rhythm(counts, 1).kind == Kind::periodic ? 1 : 0;
    }
    EXPECT_LT(periodic, 15);
}

TEST(CallsOverTime, TooFewPeriodsGiveNoWords) {
    TraceBuilder trace;
    spread(trace, 0, "read", 100, 0, 100);
    EXPECT_EQ(character_of(trace, {.width = 50 * nanoseconds_per_second}).calls[0].whole.rhythm.kind, Kind::unknown);
}

/// Four ranks make a node.
void read_everywhere(TraceBuilder& trace, int nodes) {
    for (std::int64_t node = 0; node < nodes; ++node) {
        spread(trace, 4 * node, "read", 200, 0, 100);
    }
}

TEST(CallsOverTime, TellsWhetherTheFirstNodeDoesMore) {
    TraceBuilder trace;
    read_everywhere(trace, 1);
    EXPECT_FALSE(character_of(trace).first_node);

    TraceBuilder cluster;
    read_everywhere(cluster, 4);
    const auto sentence = [&] { return describe(character_of(cluster).first_node.value_or(FirstNode())); };
    EXPECT_THAT(sentence(), HasSubstr("node0, does about as much as the others"));
    spread(cluster, 0, "rename", 10, 95, 100);
    EXPECT_THAT(sentence(), AllOf(HasSubstr("about as much"), HasSubstr("far more calls of rename.")));
    bursts(cluster, "write", 10);
    EXPECT_THAT(sentence(), AllOf(HasSubstr("more than the others: 1,210 calls"), HasSubstr("of write, rename.")));

    const CallSeries writes = character_of(cluster).calls.at(0);
    EXPECT_EQ(writes.by_node.at(0).rhythm.kind, Kind::periodic);
    EXPECT_EQ(writes.by_node.at(1).calls, 0);
}

TEST(CallsOverTime, AFirstNodeThatOnlyDirectsDoesLess) {
    TraceBuilder trace;
    spread(trace, 0, "read", 10, 0, 1);
    spread(trace, 4, "read", 500, 0, 100);
    EXPECT_EQ(character_of(trace).first_node.value_or(FirstNode()).load, FirstNode::Load::less);
}

TEST(CallsOverTime, ThousandsOfNodesAreGroupedAndLoseNoCall) {
    TraceBuilder trace;
    read_everywhere(trace, 2000);
    const Characterisation character = character_of(trace);
    EXPECT_LE(character.nodes.size(), 32U);
    EXPECT_EQ(name_of(character.nodes.at(0)), "node0");
    EXPECT_EQ(name_of(character.nodes.at(1)), "node1 to node65");
    EXPECT_EQ(character.calls.at(0).by_node.at(1).calls, 65 * 200);
    EXPECT_EQ(character.calls[0].whole.calls, 400'000);
}

TEST(CallsOverTime, ManyFilesDoNotBlurThePeriod) {
    TraceBuilder trace;
    for (int file = 0; file < 5000; ++file) {
        trace.add(0, {"open", fmt::format("/data/{}", file), 5.0 * (file % 20)});
    }
    EXPECT_NEAR(character_of(trace, {.most_cells = 1000}).calls.at(0).whole.rhythm.period_seconds.value_or(0), 5, 0.1);
}

TEST(CallsOverTime, ASparklineTellsFewFromNone) {
    EXPECT_EQ(sparkline(std::vector<double>{800, 0, 1, 400}), "█·▁▄");
}

struct Job {
    double seconds = 100;
    int reads = 1000;
    double reads_until = 100;
    double period = 10;
};

Agreement agreement_with(const Job& other) {
    std::vector<Characterisation> runs;
    for (const Job& job : {Job(), Job(), other}) {
        TraceBuilder trace(job.seconds);
        spread(trace, 0, "read", job.reads, 0, job.reads_until);
        bursts(trace, "write", job.period, job.seconds);
        runs.push_back(character_of(trace));
    }
    return compare_runs(runs);
}

TEST(RepeatedRuns, AgreeThroughOrdinaryNoise) {
    EXPECT_TRUE(agreement_with({.seconds = 106, .reads = 1040, .reads_until = 106, .period = 10.6}).holds());
}

TEST(RepeatedRuns, NameTheCallsThatDifferAndHow) {
    const Agreement more = agreement_with({.reads = 3000});
    EXPECT_FALSE(more.holds());
    EXPECT_THAT(more.differing(&CallAcrossRuns::differs_in_count), ElementsAre("read"));
    EXPECT_THAT(more.differing(&CallAcrossRuns::differs_in_share), ElementsAre("read", "write"));
    EXPECT_THAT(more.differing(&CallAcrossRuns::differs_in_timing), IsEmpty());

    const Agreement earlier = agreement_with({.reads_until = 20});
    EXPECT_THAT(earlier.differing(&CallAcrossRuns::differs_in_count), IsEmpty());
    EXPECT_THAT(earlier.differing(&CallAcrossRuns::differs_in_timing), ElementsAre("read"));

    EXPECT_THAT(agreement_with({.period = 5}).differing(&CallAcrossRuns::differs_in_timing), ElementsAre("write"));
    EXPECT_THAT(agreement_with({.reads = 0}).differing(&CallAcrossRuns::differs_in_count), ElementsAre("read"));
}

TEST(RepeatedRuns, ALongerRunDiffersInCountsAlone) {
    const Agreement longer = agreement_with({.seconds = 200, .reads = 2000, .reads_until = 200});
    EXPECT_EQ(longer.differing(&CallAcrossRuns::differs_in_count).size(), 2U);
    EXPECT_THAT(longer.differing(&CallAcrossRuns::differs_in_share), IsEmpty());
    EXPECT_THAT(longer.differing(&CallAcrossRuns::differs_in_timing), IsEmpty());
}

} // namespace
} // namespace iosage::testing::character_test
