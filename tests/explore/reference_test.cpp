// Figures for the sample traces of DFTracer, DFAnalyzer and WisIO, computed without IOSage.
#include "common/program.h"
#include "explore/explorer.h"
#include "explore/exploring.h"

namespace iosage::testing::reference_test {
namespace {

using namespace explore;

Exploration sample(const std::string& name, ExploreRequest request = {}) {
    std::vector<Error> errors;
    request.use_cache = false;
    return explore_job(formats::expand_inputs({outside_data("traces/" + name)}), request, {}, errors);
}

std::vector<double> summary_of(const std::string& path) {
    const Node summary = run_iosage({"dump", path, "-f", "json", "--total"}).json().at("summary");
    std::vector<double> figures;
    for (const char* key : {"events", "reads", "writes", "bytes_read", "bytes_written"}) {
        figures.push_back(summary.at(key).number());
    }
    return figures;
}

TEST(SampleTraces, DumpSummarisesOurOwn) {
    EXPECT_THAT(summary_of(source_path("tests/traces/recorder/fpp-posix")),
                ElementsAre(1405, 224, 940, 2'674'000, 20'073'472));
    EXPECT_THAT(summary_of(source_path("tests/traces/recorder/shared-mpiio")),
                ElementsAre(569, 24, 232, 8'404'992, 8'593'408));
}

TEST(SampleTraces, DumpSummarisesThoseOfOthers) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    EXPECT_THAT(summary_of(outside_data("traces/dftracer/posix-2023/test.pfw")),
                ElementsAre(1012, 1000, 1, 131'072'000, 3'276'800));
    EXPECT_THAT(summary_of(outside_data("traces/dftracer/dlio-unet3d")),
                ElementsAre(18'039, 7200, 1, 117'265'568'800, 11'420));
    EXPECT_THAT(summary_of(outside_data("traces/dftracer/cm1-48")),
                ElementsAre(284'041, 13'873, 112'353, 2'850'154, 721'730'328));
    EXPECT_THAT(summary_of(outside_data("traces/darshan-dxt/unet3d_a100.darshan")),
                ElementsAre(1953, 1952, 1, 14'007'376, 11'420));
}

TEST(SampleTraces, NothingInUnet3dIsABottleneck) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Exploration exploration = sample("darshan-dxt/unet3d_a100.darshan");
    const Totals& totals = exploration.workload.totals;
    EXPECT_EQ(std::pair(totals.files, totals.processes), std::pair(122UL, 8UL));
    EXPECT_NEAR(totals.reads.seconds, 0.260066, 1e-6);
    EXPECT_NEAR(totals.writes.seconds, 0.000257, 1e-6);
    EXPECT_NEAR(totals.slowest_seconds, 0.035963, 1e-6);
    EXPECT_NEAR(exploration.workload.runtime_seconds.value_or(0), 75.814, 1e-3);
    EXPECT_THAT(finding_ids(exploration), IsEmpty());
    for (const View& view : exploration.views) {
        EXPECT_THAT(view.subjects, Each(::testing::Field(&Subject::level, Severity::none)));
    }
}

TEST(SampleTraces, LogsOfSeparateProcessesStayApart) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Exploration exploration = sample("darshan-dxt/counters-only", {.query = {.layer = EventLayer::posix}});
    const Totals& totals = exploration.workload.totals;
    EXPECT_THAT((std::array{totals.reads.calls, totals.writes.calls}), ElementsAre(14'680'151, 48'986));
    EXPECT_THAT((std::array{totals.reads.bytes, totals.writes.bytes}), ElementsAre(2'334'274'293'135, 251'808'745));
    EXPECT_NEAR(totals.reads.seconds, 1148.3037, 1e-4);
    EXPECT_NEAR(totals.writes.seconds, 0.6530, 1e-4);
    EXPECT_NEAR(totals.metadata.seconds, 7.3072, 1e-4);
    EXPECT_EQ(totals.processes, 4U);
}

TEST(SampleTraces, DlioHasItsComputationAndItsPeriod) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Exploration exploration = sample("dftracer/dlio-unet3d");
    EXPECT_NEAR(exploration.workload.overlap.value_or(Overlap()).compute_seconds, 272.355584, 1e-6);
    EXPECT_NEAR(exploration.phases.period_seconds.value_or(0), 2, 0.1);
}

TEST(SampleTraces, Cm1LosesItsTimeInOpenWithWisiosSlopes) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Outcome result =
        run_iosage({"explore", outside_data("traces/recorder/cm1-parquet"), "--whole-calls", "-f", "json"});
    if (contains(result.err, "scripts/setup parquet")) {
        GTEST_SKIP() << "Arrow is not installed";
    }
    const Node root = result.json();
    EXPECT_EQ(root.at("time_budget").items().at(0).at("cause").text(), "metadata_intensity");
    EXPECT_EQ(root.at("views").at("time").at("subject_count").number(), 393);
    const std::vector<std::tuple<std::string, std::string, double>> slopes{
        {"time", "4 to 5 s", 0.003113},
        {"time", "633 to 634 s", 0.025991},
        {"time", "448 to 449 s", 0.105303},
        {"file", "cm1out_diag_000342_s.dat", 0.005227},
        {"file", "cm1out_000001_s.dat", 0.020937},
        {"process", "rank 600", 0.166373},
        {"process", "rank 400", 0.168722}};
    for (const auto& [view, name, slope] : slopes) {
        std::vector<double> found;
        for (const Node& subject : root.at("views").at(view).at("subjects").items()) {
            if (base_name(subject.at("name").text()) == name) {
                found.push_back(subject.at("slope").number());
            }
        }
        EXPECT_THAT(found, ElementsAre(::testing::DoubleNear(slope, 1e-6))) << name;
    }
}

} // namespace
} // namespace iosage::testing::reference_test
