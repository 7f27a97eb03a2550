#include "common/job_builder.h"
#include "explore/aggregate/counter_aggregate.h"
#include "explore/exploring.h"
#include "formats/source.h"
#include "train/label_file.h"

namespace iosage::testing::findings_test {
namespace {

using namespace explore;

/// Eight ranks that each write a large file well.
void add_healthy_work(TraceBuilder& trace) {
    for (int rank = 0; rank < 8; ++rank) {
        const std::string file = "/out/part" + std::to_string(rank);
        trace.add(rank, {"open", file, 10, 0.05})
            .repeat(rank, 200, {"write", file, 11, 0.05, 4 * MiB})
            .add(rank, {"fsync", file, 21, 2});
    }
}

Exploration with_healthy_work(TraceBuilder& trace, const Query& query = {},
                              const std::vector<std::string>& rules = {}) {
    add_healthy_work(trace);
    const SummedTrace summed = sum_up_trace(trace, {}, 1);
    return explored(judged(summed.aggregate, summed.profile), query, rules);
}

TEST(Bottlenecks, AHealthyTraceHasNoneAndNoLevelHoweverSteepItsAngles) {
    TraceBuilder trace;
    trace.add(0, {"write", "/odd", 50, 0.5, 10});
    const Exploration exploration = with_healthy_work(trace);
    EXPECT_THAT(finding_ids(exploration), IsEmpty());
    EXPECT_LT(subject_of(exploration, "file", "/odd").angle, 10);
    EXPECT_EQ(subject_of(exploration, "file", "/odd").level, Severity::none);
}

TEST(Bottlenecks, EachFindingOfTheDiagnosisHasItsRuleAsAReason) {
    const auto only_finding = [](const std::function<void(TraceBuilder&)>& plant) {
        TraceBuilder trace;
        plant(trace);
        const Exploration exploration = with_healthy_work(trace);
        return exploration.findings.empty()
                   ? ""
                   : exploration.findings[0].reasons.back().rule + ' ' + exploration.findings[0].id;
    };
    EXPECT_EQ(only_finding([](auto& trace) { trace.repeat(1, 9000, {"unlink", "/tmp/x", 30}); }),
              "metadata metadata_intensity");
    EXPECT_EQ(only_finding([](auto& trace) { trace.repeat(1, 9000, {"read", "/in", 30, 0.001, 64}); }),
              "small_reads access_granularity");
    EXPECT_EQ(only_finding([](auto& trace) { trace.repeat(1, 9000, {"fwrite", "/log", 30, 0.001, 64}); }),
              "small_writes access_granularity");
    EXPECT_EQ(only_finding([](auto& trace) { trace.repeat(0, 200, {"write", "/all", 30, 0.1, 64 * MiB}); }),
              "imbalance parallelism_efficiency");
    EXPECT_EQ(only_finding([](auto& trace) {
                  trace.repeat(1, 300, {"write", "/db", 30, 0.001, MiB}).repeat(1, 300, {"fdatasync", "/db", 31, 0.03});
              }),
              "syncs throughput_utilization");
    // Slowness alone proves no cause.
    EXPECT_EQ(only_finding([](auto& trace) { trace.repeat(1, 9, {"read", "/far", 30, 1, MiB}); }), "");
    EXPECT_EQ(only_finding([](auto& trace) {
                  for (std::int64_t call = 0; call < 8000; ++call) {
                      trace.add(call % 8,
                                {"pread", "/in" + std::to_string(call % 8), 30, 0.01, 256 * KiB, (9000 - call) << 20});
                  }
              }),
              "random_access access_pattern");
}

TEST(Bottlenecks, OneCauseIsReportedOnceAcrossRanksFilesAndRules) {
    TraceBuilder trace;
    for (std::int64_t call = 0; call < 80'000; ++call) {
        trace.add(call % 8, {"pread", "/in/shard" + std::to_string(call % 16), 30 + static_cast<double>(call) / 8000,
                             0.001, 512, (90'000 - call) * 512});
    }
    const Exploration exploration = with_healthy_work(trace);
    const Bottleneck& finding = exploration.findings.at(0);
    EXPECT_EQ(finding.id, "access_pattern");
    EXPECT_EQ(exploration.findings.at(1).symptom_of, "access_pattern");
    EXPECT_EQ(finding.reasons.at(1).rule, "random_access");
    EXPECT_EQ(finding.files.at(0).name, "/in/shard*");
    EXPECT_NEAR(finding.lost_seconds, 10 - 80'000 * 512.0 / (200 * std::sqrt(8) * MiB), 1e-6);
    EXPECT_THAT(finding.when, StartsWith("from 30"));
}

TEST(Bottlenecks, TheyAreRankedBySecondsLostNotByAngle) {
    TraceBuilder trace;
    trace.repeat(0, 3000, {"read", "/steep", 30, 0.004, 64}).repeat(1, 30'000, {"stat", "/flat", 40});
    const Exploration exploration = with_healthy_work(trace);
    ASSERT_THAT(finding_ids(exploration), ElementsAre("metadata_intensity", "access_granularity"));
    EXPECT_GT(exploration.findings[0].angle, exploration.findings[1].angle);
    EXPECT_EQ(exploration.findings[0].level, Severity::critical);
    EXPECT_EQ(exploration.views.at(0).subjects.at(0).name, "/flat");
}

TEST(Bottlenecks, AggregatorsBeneathMpiIoAreNoImbalance) {
    TraceBuilder trace;
    trace.repeat(0, 80, {"pwrite", "/all", 30, 0.2, 64 * MiB});
    for (int rank = 0; rank < 8; ++rank) {
        trace.repeat(rank, 10, {"MPI_File_write_all", "/all", 30, 1.6, 64 * MiB, unknown_offset, EventLayer::mpiio});
    }
    EXPECT_THAT(finding_ids(with_healthy_work(trace)), IsEmpty());
}

TEST(Bottlenecks, NoHealthyTrainingRunHasOne) {
    std::size_t healthy = 0;
    for (const train::LabelledRun& run :
         train::read_label_file(source_path("data/training"), train::LabelMap(detect::pattern_names(shipped().cards())),
                                detect::FeatureSet::behaviour)) {
        if (run.label(detect::healthy_label) == true) {
            ++healthy;
            const Profile profile = formats::Source::open(run.path).read_profile(diagnosed_modules);
            EXPECT_THAT(finding_ids(explored(judged(aggregate_counters(profile), profile))), IsEmpty()) << run.name;
        }
    }
    EXPECT_EQ(healthy, 41U);
}

TEST(Views, KeepBothTheSumAndTheSlowestAndCoverAllCalls) {
    TraceBuilder trace;
    const Exploration exploration = with_healthy_work(trace);
    const Totals family = subject_of(exploration, "family", "/out/part*").totals;
    EXPECT_NEAR(family.seconds(), 8 * 12.05, 1e-9);
    EXPECT_NEAR(family.slowest_seconds, 12.05, 1e-9);
    EXPECT_EQ(subject_of(exploration, "node", "node1").totals.processes, 4U);
    EXPECT_EQ(subject_of(exploration, "folder", "/out").totals.files, 8U);
    for (const View& view : exploration.views) {
        double calls = 0;
        for (const Subject& subject : view.subjects) {
            calls += subject.totals.calls();
        }
        EXPECT_EQ(calls, 8 * 202) << view.name;
    }
}

TEST(Views, DrillingDownAndFiltersNarrowEveryOtherView) {
    TraceBuilder trace;
    add_healthy_work(trace);
    const Aggregate aggregate = aggregate_of(trace, {.width = nanoseconds_per_second});
    const auto calls = [&](const Query& query) { return explored(aggregate, query).workload.totals.calls(); };
    EXPECT_EQ(calls({.within = {{"process", "3"}}}), 202);
    EXPECT_EQ(calls({.within = {{"node", "node1"}, {"file", "part?"}, {"time", "12.5"}}}), 4 * 20);
    EXPECT_EQ(calls({.filters = {{"rank < 2 and size > 1 MiB and time >= 20", ""}}}), 2 * 20);
    EXPECT_EQ(
        explored(aggregate, {.within = {{"file", "/out/part5"}}, .views = {"process"}}).views.at(0).subjects.at(0).name,
        "rank 5");
    EXPECT_EQ(error_of([&] { calls({.within = {{"process", "9"}}}); }).cause(), "it has no process \"9\"");
}

TEST(Views, ASharedRecordIsSpreadOverAllRanks) {
    JobBuilder job(100);
    job.shared({.file = "/f", .size = 512, .count = 1000, .seconds = 8});
    const Exploration exploration = explored(judged(aggregate_counters(job.profile()), job.profile()));
    EXPECT_EQ(exploration.workload.totals.writes.calls, 100'000);
    EXPECT_NEAR(exploration.workload.totals.slowest_seconds, 8, 1e-6);
    EXPECT_EQ(exploration.findings.at(0).totals.processes, 100U);
    EXPECT_FALSE(exploration.bin_seconds);
}

TEST(FailedReads, AreNeitherReadsNorSmall) {
    TraceBuilder trace;
    trace.repeat(1, 9000, {.call = "read", .file = "/polled", .start = 30, .failed = true});
    const Exploration exploration = with_healthy_work(trace);
    const Totals& totals = subject_of(exploration, "file", "/polled").totals;
    EXPECT_EQ(totals.reads.calls, 0);
    EXPECT_EQ(totals.calls(), 9000);
    EXPECT_EQ(exploration.workload.read_sizes[0], 0);
    EXPECT_THAT(finding_ids(exploration), Not(Contains("access_granularity")));
}

TEST(RuleFiles, AddReplaceAndRemoveRulesAndAddViews) {
    TempFolder folder;
    TraceBuilder trace;
    trace.repeat(1, 9000, {"unlink", "/tmp/x", 30})
        .repeat(2, 9000, {.call = "open", .file = "/gone", .start = 50, .failed = true});
    const Exploration exploration = with_healthy_work(trace, {}, {folder.write("rules.toml", R"(without = ["metadata"]
        [[rule]]
        id = "probing"
        title = "{calls} probes fail"
        calls = "failed"
        [[grouping]]
        name = "tier"
        group = [{ name = "local", calls = "file ~ '/tmp/*'" }])")});
    ASSERT_THAT(finding_ids(exploration), ElementsAre("probing"));
    EXPECT_EQ(exploration.findings[0].title, "9,000 probes fail");
    EXPECT_EQ(subject_of(exploration, "tier", "local").totals.calls(), 9000);
    EXPECT_EQ(subject_of(exploration, "tier", "(other)").totals.files, 9U);
}

TEST(RuleFiles, AMistakeNamesItsLine) {
    TempFolder folder;
    for (const char* line : {"calls = 'smal'", "when = 'file'\ncalls = '1'", "pattern = 'x'\ncalls = '1'",
                             "text = '{cals}'\ncalls = '1'"}) {
        const std::string path = folder.write("r.toml", std::string("[[rule]]\nid = 'a'\ntitle = 't'\n") + line);
        EXPECT_THAT(error_of([&] { load_rule_book({}, {path}, shipped().cards()); }).subject(), HasSubstr("r.toml:4"))
            << line;
    }
}

} // namespace
} // namespace iosage::testing::findings_test
