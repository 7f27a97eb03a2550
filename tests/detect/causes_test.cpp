#include "common/checks.h"
#include "common/job_builder.h"

namespace iosage::testing::causes_test {
namespace {

using namespace detect;

diagnose::JobReport report_of(JobBuilder job) {
    return shipped().diagnose(job.profile(), {.with_exploration = true});
}

JobBuilder with_two_slow_ranks(std::int64_t their_count) {
    JobBuilder job(16);
    for (int rank = 0; rank < 16; ++rank) {
        const bool is_slow = rank == 3 || rank == 9;
        job.on_rank(
            rank,
            {.file = "/scratch/part.{}", .count = is_slow ? their_count : 64, .seconds = is_slow ? 50.0 + rank : 4});
    }
    return job;
}

TEST(Causes, RanksThatTakeLongerForTheSameWorkAreNamedAndMarked) {
    const diagnose::JobReport report = report_of(with_two_slow_ranks(64));
    ASSERT_THAT(finding_ids(report.diagnosis), ElementsAre("stragglers"));
    EXPECT_THAT(report.diagnosis.findings[0].slow_ranks, ElementsAre(9, 3));
    EXPECT_DOUBLE_EQ(report.diagnosis.findings[0].saving_seconds, 55);
    ASSERT_EQ(report.pictures.ranks.size(), 16U);
    for (const diagnose::RankBar& bar : report.pictures.ranks) {
        EXPECT_EQ(bar.is_straggler, bar.first_rank == 3 || bar.first_rank == 9);
        EXPECT_EQ(bar.seconds > 50, bar.is_straggler);
    }
}

TEST(Causes, RanksWithMoreToMoveAreNoStragglers) {
    EXPECT_THAT(finding_ids(report_of(with_two_slow_ranks(900)).diagnosis), Not(Contains("stragglers")));
}

JobBuilder misaligned_shared_writes(double seconds) {
    JobBuilder job(64, 50);
    job.shared({.file = "/gpfs/field", .size = 2 * MiB + 8, .count = 20, .seconds = seconds});
    job.set(Module::posix, "FILE_ALIGNMENT", integer_word(16 * MiB));
    job.set(Module::posix, "FILE_NOT_ALIGNED", integer_word(64 * 20 - 1));
    return job;
}

TEST(Causes, MisalignedWritesToASharedFileAreContentionOnlyIfTheyAreSlow) {
    const Diagnosis slow = report_of(misaligned_shared_writes(40)).diagnosis;
    ASSERT_THAT(finding_ids(slow), ElementsAre("shared_file_contention"));
    EXPECT_THAT(slow.findings[0].evidence_text(), HasSubstr("start off the file system's blocks of 16 MiB"));
    EXPECT_EQ(report_of(misaligned_shared_writes(2)).diagnosis.verdict, Verdict::healthy);
}

TEST(Causes, OneRankFarAboveLevelOthersIsAStragglerInASharedFileToo) {
    const auto findings_with = [](double fastest) {
        JobBuilder job = misaligned_shared_writes(1);
        job.set(Module::posix, "F_SLOWEST_RANK_TIME", real_word(20));
        job.set(Module::posix, "F_WRITE_TIME", real_word(63 + 20));
        job.set(Module::posix, "F_FASTEST_RANK_TIME", real_word(fastest));
        return finding_ids(report_of(job).diagnosis);
    };
    EXPECT_THAT(findings_with(0.9), ElementsAre("stragglers"));
    EXPECT_THAT(findings_with(0.1), ElementsAre("shared_file_contention"));
}

JobBuilder collective_writes() {
    JobBuilder job(64, 50);
    job.shared({.file = "/gpfs/field", .size = MiB, .count = 40, .api = Api::collective, .seconds = 2});
    return job;
}

TEST(Causes, TimeInCollectiveCallsBeyondThatOfPosixIsTheirOverhead) {
    JobBuilder job = collective_writes();
    EXPECT_EQ(report_of(job).diagnosis.verdict, Verdict::healthy);
    job.set(Module::mpiio, "F_WRITE_TIME", real_word(64 * 40));
    job.set(Module::mpiio, "F_SLOWEST_RANK_TIME", real_word(40));
    const Diagnosis diagnosis = report_of(job).diagnosis;
    ASSERT_THAT(finding_ids(diagnosis), ElementsAre("collective_overhead"));
    EXPECT_DOUBLE_EQ(diagnosis.budget.seconds_of("collective_overhead"), 40 - 1.8);
}

TEST(Causes, ReadsThatOnlyPosixMakesAreRewritesUnlessTheProgramReads) {
    JobBuilder job = collective_writes();
    for (const Module module : {Module::mpiio, Module::posix}) {
        job.set(module, "F_SLOWEST_RANK_TIME", real_word(20));
    }
    job.set(Module::mpiio, "F_WRITE_TIME", real_word(64 * 20));
    job.set(Module::posix, "F_READ_TIME", real_word(36));
    job.set(Module::posix, "READS", integer_word(2560));
    job.set(Module::posix, "BYTES_READ", integer_word(2560 * MiB));
    job.set(Module::posix, "SIZE_READ_100K_1M", integer_word(2560));
    job.set(Module::posix, "SEQ_READS", integer_word(2558));
    job.set(Module::posix, "RW_SWITCHES", integer_word(5118));
    const diagnose::JobReport report = report_of(job);
    EXPECT_EQ(report.diagnosis.findings.at(0).id, "read_modify_write");
    EXPECT_THAT(report.diagnosis.findings[0].evidence_text(), HasSubstr("MPI-IO makes 2,560 reads"));

    job.set(Module::mpiio, "COLL_READS", integer_word(2560));
    job.set(Module::mpiio, "BYTES_READ", integer_word(2560 * MiB));
    EXPECT_THAT(finding_ids(report_of(job).diagnosis), Not(Contains("read_modify_write")));
}

TEST(Causes, SmallWritesBehindLargeOnesAreSeenByTheirTime) {
    JobBuilder job(4);
    job.on_each_rank({.file = "/scratch/field.{}", .count = 500, .seconds = 2});
    job.on_each_rank({.file = "/scratch/probes.{}", .size = 60000, .count = 30, .seconds = 40});
    const Diagnosis diagnosis = report_of(job).diagnosis;
    ASSERT_THAT(finding_ids(diagnosis), ElementsAre("access_granularity"));
    EXPECT_EQ(diagnosis.findings[0].files.at(0).pattern, "/scratch/probes.*");
}

} // namespace
} // namespace iosage::testing::causes_test
