#include <random>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/job_builder.h"
#include "formats/darshan/dxt.h"
#include "formats/source.h"

namespace iosage::testing::bad_input_test {
namespace {

using namespace formats;

LogBuilder ordinary_log() {
    return JobBuilder(4)
        .on_each_rank({.file = "/scratch/out.{}", .size = 512, .count = 50000})
        .on_rank(0, {.file = "/scratch/log", .size = 80, .api = Api::stdio})
        .log();
}

Error refusal(const std::string& bytes, const std::string& name = "job.darshan") {
    Error error = error_of([&] { read_bytes(bytes, name); });
    EXPECT_EQ(error.subject(), name);
    EXPECT_THAT(error.help(), Not(IsEmpty()));
    return error;
}

void damage_at(std::string& log, std::size_t header_entry) {
    std::uint64_t offset = 0;
    log.copy(reinterpret_cast<char*>(&offset), sizeof offset, header_entry);
    log[offset + 10] ^= 0x55;
}

TEST(BadInput, EachKindOfFileGetsItsOwnCause) {
    std::string unfinished = ordinary_log().build();
    unfinished.replace(0, 1328, 1328, '\0');
    const std::string version_2 = Bytes().text("2.06", 8).integer(6567223).text("", 100).str();
    LogBuilder future = ordinary_log();
    future.format = "3.99";
    EXPECT_THAT(refusal("").cause(), HasSubstr("empty"));
    EXPECT_THAT(refusal(unfinished).cause(), HasSubstr("never finalised"));
    EXPECT_THAT(refusal("", "job.darshan_partial").cause(), HasSubstr("never finalised"));
    EXPECT_THAT(refusal(gzip(version_2)).cause(), HasSubstr("Darshan 2.x"));
    EXPECT_THAT(refusal(future.build()).cause(), HasSubstr("format 3.99"));
    EXPECT_THAT(refusal("\x89HDF\r\n").cause(), HasSubstr("HDF5"));
    EXPECT_EQ(refusal("#!/bin/bash\nsrun ./app\n").kind(), ErrorKind::foreign);
}

TEST(BadInput, EveryTruncationIsCalledOne) {
    const std::string log = read_file(example("healthy-collective"));
    for (std::size_t length = 1; length < log.size(); ++length) {
        ASSERT_EQ(refusal(log.substr(0, length)).kind(), ErrorKind::truncated) << length;
    }
}

TEST(BadInput, AGzippedLogReadsLikeAPlainOne) {
    EXPECT_THAT(detected(read_bytes(gzip(ordinary_log().build()))), ElementsAre("access_granularity"));
}

TEST(BadInput, ADamagedRegionCostsOnlyItself) {
    constexpr std::size_t names_entry = 32;
    constexpr std::size_t stdio_entry = 48 + 9 * 16;
    for (const auto& [entry, warning] :
         {std::pair(names_entry, "name records are damaged"), std::pair(stdio_entry, "STDIO records are damaged")}) {
        std::string log = ordinary_log().build();
        damage_at(log, entry);
        const Profile profile = read_bytes(log);
        EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr(warning)));
        EXPECT_THAT(detected(profile), ElementsAre("access_granularity"));
    }
}

TEST(BadInput, ADamagedJobRecordLeavesTheRecords) {
    std::string log = ordinary_log().build();
    log[1340] ^= 0x55;
    const Profile profile = read_bytes(log);
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("job record is damaged")));
    EXPECT_EQ(profile.job.processes, 4);
    EXPECT_EQ(profile.job.runtime_seconds, std::nullopt);
    EXPECT_THAT(detected(profile), ElementsAre("access_granularity"));
}

TEST(BadInput, LostPosixRecordsAreNoCleanBillOfHealth) {
    std::string log = ordinary_log().build();
    damage_at(log, 48 + 16);
    const detect::Diagnosis diagnosis = shipped().diagnose(read_bytes(log)).diagnosis;
    EXPECT_FALSE(diagnosis.job.is_complete);
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        EXPECT_EQ(pattern.probability, std::nullopt) << pattern.name;
    }
}

TEST(BadInput, ADamagedMountTableKeepsItsIntactLines) {
    LogBuilder log = ordinary_log();
    log.command_and_mounts = "./app\ngarbage\nlustre\t/scratch";
    const Profile profile = read_bytes(log.build());
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("mount table")));
    EXPECT_EQ(profile.job.mounts.find("/scratch/out.0").value_or(Mount()).type, "lustre");
}

TEST(BadInput, UnknownModulesAndVersionsAreSkippedWithANote) {
    LogBuilder log = ordinary_log();
    log.slots[40] = {1, "future"};
    log.slots[9].version = 7;
    const Profile profile = read_bytes(log.build());
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("version is 7"), HasSubstr("slot 40")));
    EXPECT_EQ(profile.table(Module::posix).size(), 4U);
}

TEST(BadInput, ClaimedSizesAreNotBelieved) {
    LogBuilder log = ordinary_log();
    log.processes = INT64_MAX;
    log.slots[8] = {2, Bytes().integer(1).integer(0).integer(INT64_MAX).integer(INT64_MAX).str()};
    log.slots[15] = {1, Bytes().integer(1).integer(0).real(1).integer(INT64_MAX / 2).text("", 16).str()};
    log.slots[10] = {1, Bytes().integers(1, 3).text("", 64).integer(INT64_MAX).integer(INT64_MAX).str()};
    const std::string bytes = log.build();
    EXPECT_THAT(read_bytes(bytes).warnings,
                ElementsAre(HasSubstr("LUSTRE"), HasSubstr("HEATMAP"), HasSubstr("records show 4")));
    const darshan::DxtVisitor ignore{[](const auto&) {}, [](const auto&, const auto&) {}};
    EXPECT_THAT(darshan::read_dxt(InputFile::from_bytes("t", bytes), ModuleSet::all(), ignore),
                ElementsAre(HasSubstr("cut short")));
}

TEST(BadInput, AKilledJobsLogHasNoRunTime) {
    LogBuilder log = ordinary_log();
    log.compression = Compression::none;
    log.end_time = 0;
    const detect::Diagnosis diagnosis = shipped().diagnose(read_bytes(log.build())).diagnosis;
    EXPECT_THAT(diagnosis.warnings, ElementsAre(HasSubstr("no end time")));
    EXPECT_EQ(diagnosis.findings.at(0).max_speedup, std::nullopt);
}

TEST(BadInput, ADiagnosisLeavesDxtUnread) {
    LogBuilder log = ordinary_log();
    log.slots[10] = {1, "not even compressed", true};
    const Profile profile = Source(InputFile::from_bytes("t", log.build())).read_profile(diagnosed_modules);
    EXPECT_THAT(profile.warnings, IsEmpty());
    EXPECT_TRUE(profile.present.has(Module::dxt_posix));
}

TEST(BadInput, SeededCorruptionEndsInADiagnosisOrAnError) {
    // Uncompressed, since a checksum would catch the damage before it reached a counter.
    LogBuilder builder = JobBuilder(4)
                             .shared({.file = "/scratch/a", .size = 64 * MiB, .api = Api::collective}, 1)
                             .stripe("/scratch/a", {3})
                             .many_files(2, {.file = "/scratch/b{n}.{}", .size = 100, .count = 9000})
                             .on_rank(0, {.file = "/scratch/log", .api = Api::stdio})
                             .log();
    builder.compression = Compression::none;
    const std::string intact = builder.build();
    std::mt19937 random(1);
    int diagnosed = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string log = intact;
        for (int hit = 0; hit <= round % 40; ++hit) {
            const std::size_t start = round % 2 == 0 ? 0 : 1328;
            log[start + random() % (log.size() - start)] = static_cast<char>(random());
        }
        try {
            const detect::Diagnosis diagnosis = shipped().diagnose(read_bytes(log)).diagnosis;
            for (const detect::Finding& finding : diagnosis.findings) {
                ASSERT_LE(finding.seconds, diagnosis.job.io_seconds.value_or(0) * (1 + 1e-9)) << round;
            }
            ++diagnosed;
        } catch (const Error& error) {
            ASSERT_THAT(error.help(), Not(IsEmpty()));
        }
    }
    EXPECT_GT(diagnosed, 1500);
}

} // namespace
} // namespace iosage::testing::bad_input_test
