#include "common/checks.h"
#include "common/log_builder.h"
#include "formats/darshan/dxt.h"

namespace iosage::testing::layouts_test {
namespace {

using namespace formats;

// The layouts for which no real log is at hand, in both byte orders.
class Layouts : public ::testing::TestWithParam<bool> {
protected:
    static Bytes record(std::int64_t id = 9, std::int64_t rank = 2) {
        return Bytes(GetParam()).integer(id).integer(rank);
    }

    static LogBuilder log_with(std::size_t slot, std::uint32_t version, const std::string& records,
                               const std::string& format = "3.41") {
        LogBuilder log;
        log.format = format;
        log.big_endian = GetParam();
        log.names[9] = "/scratch/file";
        log.slots[slot] = {version, records};
        return log;
    }
};

INSTANTIATE_TEST_SUITE_P(BigEndian, Layouts, ::testing::Bool());

TEST_P(Layouts, EveryFormatAndCompressionGivesTheSameJob) {
    for (const std::string format : {"3.00", "3.10", "3.20", "3.21", "3.41"}) {
        for (const Compression method : {Compression::zlib, Compression::bzip2, Compression::none}) {
            LogBuilder log = log_with(1, 4, record().integers(100, 69).reals(0.5, 17).str(), format);
            log.compression = method;
            const Profile profile = read_bytes(log.build());
            EXPECT_THAT(profile.warnings, IsEmpty());
            EXPECT_EQ(profile.job.command, "./app input");
            EXPECT_EQ(profile.job.runtime_seconds, format == "3.41" ? 100 : 101);
            EXPECT_EQ(profile.names.find(9), "/scratch/file");
            EXPECT_EQ(profile.table(Module::posix)[0].integer(posix::SLOWEST_RANK_BYTES), 168);
            EXPECT_EQ(profile.table(Module::posix)[0].real(posix::F_VARIANCE_RANK_BYTES), 16.5);
        }
    }
}

TEST_P(Layouts, PosixVersion2LacksSevenCounters) {
    const Profile profile = read_bytes(log_with(1, 2, record().integers(100, 64).reals(0.5, 15).str(), "3.10").build());
    const Record posix = profile.table(Module::posix)[0];
    EXPECT_EQ(posix.integer(posix::FILENOS), -1);
    EXPECT_EQ(posix.integer(posix::READS), 101);
    EXPECT_EQ(posix.integer(posix::RENAMED_FROM), 0);
    EXPECT_EQ(posix.real(posix::F_CLOSE_START_TIMESTAMP), -1);
    EXPECT_EQ(posix.real(posix::F_READ_END_TIMESTAMP), 3.5);
    EXPECT_EQ(posix.real(posix::F_VARIANCE_RANK_BYTES), 14.5);
}

TEST_P(Layouts, PosixVersion1DropsRecordsThatMixInStreamCalls) {
    const auto with_fopens = [](int count) {
        return record().integers(1, 6).integer(count).integers(1, 61).reals(0.5, 15).str();
    };
    const Profile profile = read_bytes(log_with(1, 1, with_fopens(3) + with_fopens(0), "3.00").build());
    ASSERT_EQ(profile.table(Module::posix).size(), 1U);
    EXPECT_EQ(profile.table(Module::posix)[0].integer(posix::FSYNCS), 4);
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("1 POSIX record left out")));
}

TEST_P(Layouts, OldHdf5AndPnetcdfRecordsAreUpgraded) {
    LogBuilder log = log_with(3, 1, record().integer(5).reals(1, 2).str(), "3.10");
    log.slots[4] = {1, record().integers(3, 2).reals(1, 2).str()};
    const Profile profile = read_bytes(log.build());
    EXPECT_EQ(profile.table(Module::h5f)[0].integer(h5f::OPENS), 5);
    EXPECT_EQ(profile.table(Module::h5f)[0].real(h5f::F_CLOSE_END_TIMESTAMP), 2);
    EXPECT_EQ(profile.table(Module::pnetcdf_file)[0].integer(pnetcdf_file::OPENS), 7);
    EXPECT_EQ(profile.table(Module::pnetcdf_file)[0].integer(pnetcdf_file::CREATES), -1);
    const Profile second = read_bytes(log_with(3, 2, record().integer(5).reals(1, 4).str(), "3.10").build());
    EXPECT_EQ(second.table(Module::h5f)[0].real(h5f::F_OPEN_END_TIMESTAMP), 3);
}

TEST_P(Layouts, UuidsAreNeverSwappedButObjectIdsAre) {
    const std::string uuids = "0123456789abcdefghijklmnopqrstuv";
    const Profile profile =
        read_bytes(log_with(17, 1, record().integers(0, 64).reals(0, 15).text(uuids).integers(7, 2).str()).build());
    const Record daos = profile.table(Module::daos)[0];
    EXPECT_EQ((std::bit_cast<std::array<char, 8>>(daos.word(daos::END))[0]), '0');
    EXPECT_EQ(daos.word(daos::END + uuid_pair_words + 1), 8U);
}

TEST_P(Layouts, ProgressiveLustreLayoutsShareOutTheirTargets) {
    Bytes bytes = record().integer(3).integer(5);
    bytes.integer(MiB).integer(1).integer(0).integer(16).integer(0).integer(GiB).integer(0).text("flash", 16);
    bytes.integer(4 * MiB).integer(2).integer(0).integer(16).integer(GiB).integer(-1).integer(0).text("", 16);
    bytes.integer(-1).integers(0, 6).text("", 16).integers(20, 5);
    const Profile profile = read_bytes(log_with(8, 2, bytes.str() + record().integer(0).integer(0).str()).build());
    ASSERT_EQ(profile.layouts.size(), 2U);
    ASSERT_EQ(profile.layouts[0].components.size(), 2U);
    EXPECT_EQ(profile.layouts[0].components[0].pool, "flash");
    EXPECT_THAT(profile.layouts[0].components[1].targets, ElementsAre(21, 22));
    EXPECT_THAT(profile.warnings, IsEmpty());
}

TEST_P(Layouts, HeatmapsOneBinOffAreAligned) {
    const auto heatmap = [](int bins) {
        return record().real(0.1).integer(bins).text("", 16).integers(1, bins).integers(11, bins).str();
    };
    const Profile profile = read_bytes(log_with(15, 1, heatmap(3) + heatmap(4) + heatmap(2)).build());
    EXPECT_THAT(profile.heatmaps.at(1).bytes_read, ElementsAre(11, 12, 13));
    EXPECT_THAT(profile.heatmaps.at(2).bytes_read, ElementsAre(11, 12, 0));
}

TEST_P(Layouts, TheNewestDxtSegmentsHaveThreads) {
    Bytes bytes = record().integer(0).text("node1", 64).integer(1).integer(1);
    bytes.integer(4096).integer(512).reals(1, 2).integer(71).integer(0).integer(64).reals(3, 2).integer(72);
    for (const auto& [slot, version] : {std::pair(10U, 2U), std::pair(11U, 3U)}) {
        std::vector<darshan::DxtSegment> segments;
        const darshan::DxtVisitor visitor{
            [](const auto& trace) { EXPECT_EQ(trace.host, "node1"); },
            [&](const auto& /*trace*/, const auto& segment) { segments.push_back(segment); }};
        EXPECT_THAT(darshan::read_dxt(InputFile::from_bytes("t", log_with(slot, version, bytes.str()).build()),
                                      ModuleSet::all(), visitor),
                    IsEmpty());
        ASSERT_EQ(segments.size(), 2U);
        EXPECT_EQ(segments[0].offset, 4096);
        EXPECT_FALSE(segments[1].is_write);
        EXPECT_EQ(segments[1].thread, 72U);
    }
}

TEST_P(Layouts, PartialFlagsFollowTheFormatsSlots) {
    LogBuilder log = log_with(1, 4, record().integers(0, 69).reals(0, 17).str(), "3.10");
    log.partial_flags = 1U << 7U;
    const Profile profile = read_bytes(log.build());
    EXPECT_TRUE(profile.partial.has(Module::stdio));
    EXPECT_FALSE(profile.partial.has(Module::posix));
}

} // namespace
} // namespace iosage::testing::layouts_test
