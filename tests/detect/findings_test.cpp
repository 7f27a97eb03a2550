#include <fmt/format.h>

#include "common/checks.h"
#include "common/job_builder.h"

namespace iosage::testing::findings_test {
namespace {

using namespace detect;

Diagnosis diagnosis_of(JobBuilder job) {
    return shipped().diagnose(job.profile()).diagnosis;
}

const Access small_writes{.file = "/scratch/out.{}", .size = 512, .count = 100000, .seconds = 20};

/// A file per rank over 24 targets; `slow` gives a file's seconds from its rank and first target.
JobBuilder striped_job(int ranks, int stripes, const std::function<double(int, int)>& seconds) {
    JobBuilder job(ranks, 1000);
    for (int rank = 0; rank < ranks; ++rank) {
        std::vector<std::int64_t> targets;
        targets.reserve(stripes);
        for (int stripe = 0; stripe < stripes; ++stripe) {
            targets.push_back((rank + stripe) % 24);
        }
        job.on_rank(rank, {.file = "/scratch/f.{}", .seconds = seconds(rank, rank % 24)});
        job.stripe(fmt::format("/scratch/f.{}", rank), targets);
    }
    return job;
}

TEST(Cost, IoTimeIsTheSlowestRanksWithEachFileAtItsHighestLayer) {
    JobBuilder job(4);
    job.shared({.file = "/shared", .api = Api::collective, .seconds = 10});
    job.on_rank(1, {.file = "/a", .seconds = 3})
        .on_rank(2, {.file = "/b", .seconds = 2})
        .on_rank(2, {.file = "/c", .seconds = 2});
    const Diagnosis diagnosis = diagnosis_of(job);
    EXPECT_EQ(diagnosis.job.io_seconds, 14);
    EXPECT_EQ(diagnosis.job.bytes_written, 7.0 * 64 * MiB);
}

TEST(Cost, TheSavingIsTheTimeBeyondTheReference) {
    const Finding finding = diagnosis_of(JobBuilder(4, 100).on_each_rank(small_writes)).findings.at(0);
    EXPECT_EQ(finding.seconds, 20);
    const double saving = 20 - 4 * 512 * 100000.0 / (400 * MiB);
    EXPECT_DOUBLE_EQ(finding.saving_seconds, saving);
    EXPECT_DOUBLE_EQ(finding.speedup.value_or(Speedup()).expected, 100 / (100 - saving));
    EXPECT_TRUE(finding.worth_changing);
    EXPECT_THAT(finding.evidence.at(0).text + finding.evidence.at(1).text, HasSubstr("400,000 writes of 512 B"));
}

TEST(Cost, APatternThatCostsNothingGetsNoChange) {
    const diagnose::JobReport report = shipped().diagnose(JobBuilder(4, 100000).on_each_rank(small_writes).profile());
    EXPECT_FALSE(report.diagnosis.findings.at(0).worth_changing);
    EXPECT_THAT(report.advice.recommendations, IsEmpty());
}

TEST(Cost, AGatherToOneWriterCountsForMoreThanItsCalls) {
    const Finding finding =
        diagnosis_of(JobBuilder(64, 100).on_rank(0, {.file = "/restart", .seconds = 0.8})).findings.at(0);
    EXPECT_TRUE(finding.worth_changing);
    EXPECT_EQ(finding.max_speedup, std::nullopt);
    EXPECT_THAT(finding.unseen_cost, HasSubstr("gather"));
    EXPECT_THAT(finding.behaviour.leading_ranks, ElementsAre(0));
}

TEST(Cost, FindingsAreOrderedBySavingsAndNameThoseOnTheSameFiles) {
    Access random = small_writes;
    random.order = Order::random;
    const Diagnosis diagnosis = diagnosis_of(JobBuilder(4).on_each_rank(random).on_each_rank(
        {.file = "/scratch/frames.{}", .count = 100, .syncs = 100, .seconds = 50}));
    ASSERT_THAT(finding_ids(diagnosis), ElementsAre("throughput_utilization", "access_pattern", "access_granularity"));
    EXPECT_THAT(diagnosis.findings[0].related, IsEmpty());
    EXPECT_THAT(diagnosis.findings[1].related, ElementsAre("access_granularity"));
}

TEST(Caveats, SayWhatTheLogCannotShow) {
    JobBuilder partial(2);
    partial.many_files(300, {.file = "/f.{}.{n}", .count = 1, .seconds = 1e-5}).profile().partial.add(Module::posix);
    EXPECT_THAT(diagnosis_of(partial).warnings, ElementsAre(HasSubstr("partial log")));
    EXPECT_EQ(diagnosis_of(partial).findings.at(0).max_speedup, std::nullopt);

    const Diagnosis threaded = diagnosis_of(JobBuilder(4, 5).on_each_rank(small_writes));
    EXPECT_THAT(threaded.warnings, ElementsAre(HasSubstr("threads")));
    EXPECT_EQ(threaded.findings.at(0).max_speedup, std::nullopt);

    const Diagnosis negative =
        diagnosis_of(JobBuilder(1).on_rank(0, {.file = "/a", .seconds = -2000}).on_rank(0, {.file = "/b"}));
    EXPECT_THAT(negative.warnings, ElementsAre(HasSubstr("negative")));
    EXPECT_EQ(negative.job.io_seconds, 10);

    EXPECT_THAT(diagnosis_of(JobBuilder(1).on_rank(0, {.file = "/a", .api = Api::stdio})).warnings,
                ElementsAre(HasSubstr("no POSIX records")));
}

TEST(Storage, NamesSlowTargetsAndNotTheirNeighboursInAStripe) {
    const auto holds = [](int first, int target) { return (target - first + 24) % 24 < 4; };
    const Diagnosis diagnosis = diagnosis_of(
        striped_job(240, 4, [&](int, int first) { return holds(first, 5) || holds(first, 17) ? 90 : 10; }));
    EXPECT_THAT(finding_ids(diagnosis), UnorderedElementsAre("slow_storage_target_5", "slow_storage_target_17"));
}

TEST(Storage, ASlowNodeOrAStrayFileIsNoSlowTarget) {
    EXPECT_THAT(finding_ids(diagnosis_of(striped_job(240, 1, [](int rank, int) { return rank < 32 ? 90 : 10; }))),
                ElementsAre("stragglers"));
    EXPECT_THAT(finding_ids(diagnosis_of(striped_job(24, 1, [](int rank, int) { return rank == 3 ? 90 : 10; }))),
                ElementsAre("stragglers"));
}

TEST(Storage, OneStripeMattersOnlyForALargeSharedFile) {
    const Access large{.file = "/scratch/big", .size = 64 * MiB, .api = Api::collective};
    const Diagnosis funnelled = diagnosis_of(JobBuilder(64).shared(large, 1).stripe(large.file, {7}));
    ASSERT_THAT(finding_ids(funnelled), ElementsAre("single_stripe", "parallelism_efficiency"));
    EXPECT_THAT(funnelled.findings[0].storage_targets, ElementsAre(7));
    EXPECT_THAT(detected(funnelled), Contains("throughput_utilization"));

    EXPECT_THAT(diagnosis_of(JobBuilder(64).shared(large, 4).stripe(large.file, {1, 2, 3, 4})).findings, IsEmpty());
    EXPECT_THAT(diagnosis_of(JobBuilder(4).shared({.file = large.file, .seconds = 1}).stripe(large.file, {7})).findings,
                IsEmpty());
    EXPECT_THAT(
        diagnosis_of(JobBuilder(1).on_rank(0, {.file = large.file, .size = GiB}).stripe(large.file, {7})).findings,
        IsEmpty());
}

TEST(Storage, AProgressiveLayoutCountsTheComponentsThatTheFileReaches) {
    const auto findings_with_first_extent = [](std::int64_t end) {
        JobBuilder job(64);
        job.shared({.file = "/scratch/big", .api = Api::collective, .seconds = 5}).stripe("/scratch/big", {7});
        std::vector<StripeComponent>& components = job.profile().layouts[0].components;
        components.push_back({.stripe_size = MiB, .extent_start = end, .targets = {1, 2, 3, 4}});
        return finding_ids(diagnosis_of(job));
    };
    EXPECT_THAT(findings_with_first_extent(256 * MiB), IsEmpty());
    EXPECT_THAT(findings_with_first_extent(64 * GiB), ElementsAre("single_stripe"));
}

} // namespace
} // namespace iosage::testing::findings_test
