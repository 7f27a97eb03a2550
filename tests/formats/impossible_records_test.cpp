#include "common/checks.h"
#include "common/job_builder.h"
#include "common/program.h"

namespace iosage::testing::impossible_records_test {
namespace {

using namespace formats;

constexpr std::uint64_t tebibyte = 1024 * GiB;

/// A healthy job of 100 s, with one more record.
std::string log_with(const std::function<void(std::span<Word>)>& fill) {
    JobBuilder job(4);
    job.on_each_rank({.file = "/scratch/out.{}"});
    const std::span<Word> record = job.blank_record(Module::posix, "/scratch/odd", 0);
    record[posix::OPENS] = record[posix::READS] = 1;
    fill(record);
    return job.log().build();
}

void read_exbibytes(std::span<Word> record) {
    record[posix::READS] = Word{1} << 50U;
    record[posix::BYTES_READ] = Word{7} << 60U;
}

TEST(ImpossibleRecords, AreLeftOutWithANote) {
    const std::vector<std::function<void(std::span<Word>)>> faults{
        read_exbibytes,
        [](std::span<Word> record) { record[posix::BYTES_READ] = 10 * tebibyte; },
        [](std::span<Word> record) {
            record[posix::WRITES] = 1'000'000'000;
            record[posix::BYTES_WRITTEN] = 4096 * tebibyte;
        },
        [](std::span<Word> record) { record[posix::STATS] = Word{1} << 55U; },
        [](std::span<Word> record) { record[posix::FSYNCS] = INT64_MAX; },
        [](std::span<Word> record) { record[posix::F_META_TIME] = real_word(1.7e9); }};
    for (const auto& fault : faults) {
        const detect::Diagnosis diagnosis = shipped().diagnose(read_bytes(log_with(fault))).diagnosis;
        EXPECT_THAT(diagnosis.findings, IsEmpty());
        EXPECT_EQ(diagnosis.job.bytes_written, 256 * MiB);
        EXPECT_EQ(diagnosis.job.bytes_read, 0);
        EXPECT_FALSE(diagnosis.job.is_complete);
        EXPECT_THAT(diagnosis.warnings, Contains(HasSubstr("1 of 5 has an impossible")));
    }
}

TEST(ImpossibleRecords, AreNotThoseOfAFastJobWithManyThreads) {
    const Profile profile = read_bytes(log_with([](std::span<Word> record) {
        record[posix::READS] = 20'000'000'000;
        record[posix::BYTES_READ] = 20 * tebibyte;
        record[posix::F_READ_TIME] = real_word(512 * 100);
    }));
    EXPECT_EQ(profile.table(Module::posix).size(), 5U);
    EXPECT_THAT(profile.warnings, IsEmpty());
}

TEST(ImpossibleRecords, ReachNoFleetAndNoWorkflow) {
    TempFolder folder;
    const std::string log = folder.write("logs/odd.darshan", log_with(read_exbibytes));
    const Outcome scan = run_iosage({"fleet", "scan", folder / "logs", "--store", folder / "fleet.db"});
    EXPECT_EQ(scan.status, 1);
    EXPECT_THAT(scan.err, HasSubstr("impossible"));
    const Node job = run_iosage({"fleet", "stats", folder / "fleet.db", "-f", "jsonl"}).json();
    EXPECT_EQ(job.at("complete").number(), 0);
    EXPECT_EQ(job.at("bytes_read").number() + job.at("posix_bytes_read").number(), 0);
    EXPECT_THAT(run_iosage({"workflow", log}).out,
                AllOf(HasSubstr("impossible"), HasSubstr("undetermined"), Not(HasSubstr("EiB"))));
}

TEST(ImpossibleRecords, OfARealLogInTheWrongLayoutGiveNothing) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const std::string log = outside_data("production/io500-garbled-records.darshan");
    const detect::Diagnosis diagnosis = shipped().diagnose(log).diagnosis;
    EXPECT_THAT(diagnosis.findings, IsEmpty());
    EXPECT_EQ(diagnosis.job.bytes_read, std::nullopt);
    EXPECT_EQ(diagnosis.job.processes, 1);
    EXPECT_THAT(diagnosis.warnings, Contains(HasSubstr("so all are left out")));
    EXPECT_THAT(run_iosage({"explore", log, "--no-cache", "-f", "json"}).json().at("findings").items(), IsEmpty());
}

} // namespace
} // namespace iosage::testing::impossible_records_test
