#include "common/checks.h"
#include "common/trace_builder.h"
#include "core/summarise/profile_builder.h"

namespace iosage::testing::profile_test {
namespace {

TEST(CallNames, GoByTheExactNameWhateverGlibcAddsToIt) {
    const auto operation = [](const char* name) { return classify_call(name, EventLayer::posix).operation; };
    EXPECT_EQ(operation("__pread64_chk"), Operation::read);
    EXPECT_EQ(operation("__lxstat64"), Operation::stat);
    EXPECT_EQ(operation("readlink"), Operation::other);
    EXPECT_EQ(operation("readdir"), Operation::directory);
    EXPECT_EQ(operation("fork"), Operation::none);
    EXPECT_EQ(classify_call("fwrite_unlocked", EventLayer::posix).layer, EventLayer::stdio);
    EXPECT_TRUE(classify_call("MPI_File_write_at_all", EventLayer::mpiio).is_collective);
    EXPECT_EQ(classify_call("MPI_File_write_all_end", EventLayer::mpiio).operation, Operation::other);
}

TEST(Summary, CountsAsDarshanDoes) {
    TraceBuilder trace;
    trace.add(0, {"open", "/f", 0, 1}).repeat(0, 3, {"write", "/f", 1, 2, 1024});
    trace.add(0, {.call = "lseek", .file = "/f", .seconds = 0, .offset = 100, .whence = Whence::current})
        .add(0, {"write", "/f", 8, 0, MiB});
    trace.add(0, {"pwrite", "/f", 9, 0, 10, 5})
        .add(0, {"fsync", "/f", 10, 3})
        .add(0, {.call = "write", .file = "/f", .seconds = 0, .failed = true});
    trace.add(0, {"close", "/f", 14, 1})
        .add(0, {"open", "/f", 15, 0})
        .add(0, {"read", "/f", 16, 0, 100})
        .add(0, {"read", "/f", 16, 0, 0});
    const Profile profile = summarise(trace, 1);
    const Record record = profile.table(Module::posix)[0];
    const auto counters = [&](std::initializer_list<std::size_t> words) {
        std::vector<std::int64_t> values;
        std::transform(words.begin(), words.end(), std::back_inserter(values),
                       [&](std::size_t word) { return record.integer(word); });
        return values;
    };
    EXPECT_THAT(counters({posix::OPENS, posix::WRITES, posix::READS, posix::SEEKS, posix::FSYNCS, posix::RW_SWITCHES}),
                ElementsAre(2, 5, 2, 1, 1, 1));
    // The first request at 0 is neither; the one after the seek is sequential only; the pwrite goes back.
    EXPECT_THAT(counters({posix::SEQ_WRITES, posix::CONSEC_WRITES, posix::SEQ_READS}), ElementsAre(3, 2, 1));
    EXPECT_THAT(
        counters({posix::SIZE_WRITE_0_100, posix::SIZE_WRITE_100_1K, posix::SIZE_WRITE_100K_1M, posix::ACCESS1_ACCESS}),
        ElementsAre(1, 3, 1, 1024));
    EXPECT_THAT(counters({posix::MAX_BYTE_WRITTEN, posix::MEM_NOT_ALIGNED}), ElementsAre(3 * 1024 + 100 + MiB - 1, -1));
    EXPECT_EQ(record.real(posix::F_WRITE_TIME), 9);
    EXPECT_EQ(record.real(posix::F_META_TIME), 2);
}

TEST(Summary, TwoDescriptorsAndAnAppendKeepTheirOwnPositions) {
    TraceBuilder trace;
    for (const int descriptor : {3, 4, 3, 4}) {
        trace.add(0, {.call = "write", .file = "/f", .size = 10, .descriptor = descriptor});
    }
    trace.add(0, {.call = "open", .file = "/f", .descriptor = 5, .appends = true})
        .add(0, {.call = "write", .file = "/f", .size = 5, .descriptor = 5});
    EXPECT_EQ(summarise(trace, 1).table(Module::posix)[0].integer(posix::MAX_BYTE_WRITTEN), 24);
}

TEST(Summary, WithoutOffsetsTheOrderIsUnknownNotRandom) {
    TraceBuilder trace;
    trace.details.has_offsets = false;
    trace.repeat(0, 5000, {"read", "/f", 0, 0.01, 256 * KiB});
    const Profile profile = summarise(trace, 1);
    EXPECT_EQ(profile.table(Module::posix)[0].integer(posix::SEQ_READS), -1);
    EXPECT_THAT(detected(profile), IsEmpty());
}

TEST(Summary, ThreadsJoinTheirProcessAndLayersStayApart) {
    TraceBuilder trace;
    trace.add(2, {.call = "pwrite", .file = "/f", .size = 7, .thread = 1})
        .add(2, {.call = "pwrite", .file = "/f", .size = 7, .thread = 2});
    trace.add(2, {"MPI_File_write_at_all", "/f", 0, 1, 14, 0, EventLayer::mpiio}).add(0, {"fwrite", "/log", 0, 0, 3});
    const Profile profile = summarise(trace, 2);
    EXPECT_EQ(profile.job.processes, 3);
    ASSERT_EQ(profile.table(Module::posix).size(), 1U);
    EXPECT_EQ(profile.table(Module::posix)[0].rank(), 2);
    EXPECT_EQ(profile.table(Module::mpiio)[0].integer(mpiio::COLL_WRITES), 1);
    EXPECT_EQ(profile.events.value_or(EventSummary()).bytes_written, 17);
}

TEST(Summary, CheapCallsOnSystemFilesAreCountedButNotJudged) {
    TraceBuilder trace;
    trace.repeat(0, 50'000, {"read", "/proc/meminfo", 0, 1e-6, 100}).repeat(0, 50'000, {"open", "/sys/x", 50, 1e-6});
    const Profile profile = summarise(trace, 1);
    EXPECT_EQ(profile.table(Module::posix).size(), 2U);
    EXPECT_THAT(detected(profile), IsEmpty());
}

} // namespace
} // namespace iosage::testing::profile_test
