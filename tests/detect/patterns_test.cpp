#include "base/input_file.h"
#include "common/checks.h"
#include "common/job_builder.h"
#include "common/property.h"
#include "common/whole_table.h"

namespace iosage::testing::patterns_test {
namespace {

using namespace detect;

// Apart from the examples, these jobs are constructed, and unlike any that the model was trained on.

TEST(Patterns, TheExamplesShowExactlyTheirLabels) {
    const WholeTable labels(read_file(source_path("examples/labels.csv")), "file");
    ASSERT_EQ(labels.rows().size(), 10U);
    for (const CsvRow& row : labels.rows()) {
        for (const PatternVerdict& pattern :
             shipped().diagnose(source_path("examples/" + std::string(row[0]))).diagnosis.patterns) {
            EXPECT_EQ(pattern.detected, row[labels.column(pattern.name).value_or(0)] == "1")
                << row[0] << ' ' << pattern.name;
        }
    }
}

class AtScale : public ::testing::TestWithParam<int> {
protected:
    static JobBuilder job() { return JobBuilder(GetParam()); }
};

INSTANTIATE_TEST_SUITE_P(Ranks, AtScale, ::testing::Values(2, 16, 1024));

TEST_P(AtScale, EachPatternIsFoundAlone) {
    EXPECT_THAT(detected(job().on_each_rank({.file = "/o.{}", .size = 8 * KiB, .count = 20000}).profile()),
                ElementsAre("access_granularity"));
    EXPECT_THAT(detected(job().shared({.file = "/flag", .count = 0, .stats = 5000}).profile()),
                ElementsAre("metadata_intensity"));
    EXPECT_THAT(detected(job().on_rank(0, {.file = "/all"}).profile()), ElementsAre("parallelism_efficiency"));
    EXPECT_THAT(
        detected(job().on_each_rank({.file = "/i.{}", .size = MiB, .count = 500, .order = Order::random}).profile()),
        ElementsAre("access_pattern"));
    EXPECT_THAT(
        detected(job().shared({.file = "/s", .size = 200 * KiB, .count = 2000, .api = Api::independent}).profile()),
        ElementsAre("interface_choice"));
    EXPECT_THAT(detected(job().many_files(100, {.file = "/t.{}.{n}", .size = 2 * MiB, .count = 1}).profile()),
                ElementsAre("file_strategy"));
    EXPECT_THAT(detected(job().on_each_rank({.file = "/o.{}", .count = 200, .syncs = 200}).profile()),
                ElementsAre("throughput_utilization"));
    EXPECT_THAT(detected(job().on_each_rank({.file = "/i.{}", .reads = true, .passes = 6}).profile()),
                ElementsAre("throughput_utilization"));
}

TEST_P(AtScale, LookAlikesStayHealthy) {
    EXPECT_THAT(
        detected(job().shared({.file = "/c", .size = 4 * KiB, .count = 8192, .api = Api::collective}).profile()),
        IsEmpty());
    EXPECT_THAT(
        detected(job().shared({.file = "/exactly", .size = MiB, .count = 4000, .api = Api::independent}).profile()),
        IsEmpty());
    EXPECT_THAT(detected(job().on_each_rank({.file = "/header.{}", .count = 900, .header_rewrites = 900}).profile()),
                IsEmpty());
    EXPECT_THAT(detected(job().on_each_rank({.file = "/twice.{}", .count = 100, .reads = true, .passes = 2}).profile()),
                IsEmpty());
    EXPECT_THAT(detected(job().many_files(3, {.file = "/ckpt.{}.{n}", .count = 1, .syncs = 1}).profile()), IsEmpty());
    EXPECT_THAT(detected(job().on_each_rank({.file = "/tiny.{}", .size = 200, .count = 20, .seconds = 0.01}).profile()),
                IsEmpty());
    EXPECT_THAT(detected(job().on_each_rank({.file = "/reopened.{}", .count = 2000, .opens = 2000}).profile()),
                IsEmpty());
    EXPECT_THAT(detected(job().many_files(80, {.file = "/large.{}.{n}", .count = 100}).profile()), IsEmpty());
}

TEST_P(AtScale, AChattyLogCannotCondemnAJob) {
    const Access log{.file = "/rsl.error.{}", .size = 60, .count = 20000, .api = Api::stdio, .seconds = 4};
    EXPECT_THAT(detected(job().on_each_rank({.file = "/out.{}"}).on_each_rank(log).profile()), IsEmpty());
}

TEST_P(AtScale, ABadCheckpointCannotHideBehindAGoodInput) {
    JobBuilder builder = job();
    builder.on_each_rank({.file = "/in.{}", .count = 1000, .reads = true, .seconds = 30});
    builder.on_each_rank({.file = "/ckpt.{}", .size = KiB, .count = 60000, .seconds = 20});
    const Diagnosis diagnosis = shipped().diagnose(builder.profile()).diagnosis;
    ASSERT_THAT(finding_ids(diagnosis), ElementsAre("access_granularity"));
    ASSERT_EQ(diagnosis.findings[0].files.size(), 1U);
    EXPECT_EQ(diagnosis.findings[0].files[0].pattern, "/ckpt.*");
    EXPECT_EQ(diagnosis.findings[0].seconds, 20);
}

TEST(Patterns, InterpreterStartUpCountsOnlyWhenItIsCostly) {
    const auto job = [](double seconds_per_module) {
        return JobBuilder(4)
            .many_files(900, {.file = "/env/site-packages/m{n}.pyc",
                              .size = 3000,
                              .count = 2,
                              .reads = true,
                              .stats = 3,
                              .seconds = 0,
                              .metadata_seconds = seconds_per_module})
            .profile();
    };
    EXPECT_THAT(detected(job(0.002)), IsEmpty());
    EXPECT_THAT(detected(job(0.05)), Contains("metadata_intensity"));
}

TEST(Patterns, RanksWithFilesOfDifferentNamesAreBalanced) {
    EXPECT_THAT(detected(JobBuilder(2).on_rank(0, {.file = "/ocean"}).on_rank(1, {.file = "/atmosphere"}).profile()),
                IsEmpty());
}

TEST(Patterns, OneWriterPerNodeIsNoImbalance) {
    JobBuilder job(4096);
    for (int node = 0; node < 64; ++node) {
        job.on_rank(node * 64L, {.file = "/out.bp/data.{}"});
    }
    EXPECT_THAT(detected(job.profile()), IsEmpty());
}

PROPERTY(Patterns, SmallerRequestsNeverLowerTheProbabilityOfGranularity) {
    const auto probability = [](std::uint64_t size, std::int64_t pieces) {
        const Profile profile =
            JobBuilder(4).on_each_rank({.file = "/o.{}", .size = size / pieces, .count = 8 * pieces}).profile();
        return shipped().diagnose(profile).diagnosis.patterns[0].probability.value_or(-1);
    };
    const std::uint64_t size = std::uint64_t{1} << *rc::gen::inRange(14, 28);
    const std::int64_t pieces = std::int64_t{1} << *rc::gen::inRange(0, 13);
    RC_ASSERT(probability(size, pieces * 2) >= probability(size, pieces));
}

} // namespace
} // namespace iosage::testing::patterns_test
