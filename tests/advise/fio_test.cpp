// Every profile here is constructed.
#include <fmt/format.h>

#include "advise/slow_jobs.h"

namespace iosage::testing::fio_test {
namespace {

using namespace advise;
using namespace slow_jobs;

/// Blanks stand for line ends.
std::string lines(const std::string& words) {
    return replace_all(words, " ", "\n") + "\n";
}

std::string after(JobBuilder job, const std::string& words, const Consent& consent = {}) {
    return patched(job.profile(), {{"a.fio", lines(words)}}, consent).at("a.fio");
}

JobBuilder small_blocks(const std::string& command = "fio a.fio") {
    return small(command, "/scratch/f.{}");
}

TEST(Fio, AnOrderChangesOnlyInJobsOfItsDirection) {
    EXPECT_EQ(
        after(shuffled("fio", false), "[global] size=4m bs=1m [in] rw=randread [out] rw=randwrite [any] rw=randrw"),
        lines("[global] size=4m bs=1m [in] rw=randread [out] rw=write [any] rw=randrw"));
    EXPECT_EQ(after(shuffled("fio", true), "[global] size=4m bs=1m [in] readwrite=randread [out] rw=randwrite"),
              lines("[global] size=4m bs=1m [in] readwrite=read [out] rw=randwrite"));
    EXPECT_EQ(after(shuffled("fio", false), "[global] size=4m bs=1m [in] filename=input"),
              lines("[global] size=4m bs=1m [in] filename=input"));
}

TEST(Fio, AnInheritedOptionStaysForAJobThatNeedsIt) {
    EXPECT_EQ(after(shuffled("fio", false), "[global] size=4m bs=1m rw=randwrite [a] [b] norandommap"),
              lines("[global] size=4m bs=1m rw=randwrite [a] rw=write [b] norandommap"));
    EXPECT_EQ(after(small_blocks(), "[global] bs=4k [a] size=4m [b] size=4k"),
              lines("[global] bs=4k [a] size=4m bs=1m [b] size=4k"));
    EXPECT_EQ(after(small_blocks(), "[a] size=4m [global] size=6k bs=2k [b]"),
              lines("[a] size=4m bs=1m [global] size=6k bs=6k [b]"));
}

TEST(Fio, TheBlockDividesEveryFileAndOffset) {
    for (const auto& [options, block] :
         std::vector<std::pair<std::string, std::string>>{{"size=16m", "1m"},
                                                          {"size=16m filesize=256k nrfiles=64", "256k"},
                                                          {"size=2000k", "1000k"},
                                                          {"size=1m filename=x:y", "512k"},
                                                          {"size=8m offset=64k", "64k"},
                                                          {"size=8m numjobs=2 offset_increment=128k", "128k"},
                                                          {"size=8m io_size=768k", "256k"},
                                                          {"size=1g iodepth=64 numjobs=64", "256k"},
                                                          {"size=8m runtime=5m", "1m"}}) {
        EXPECT_EQ(after(small_blocks(), "[a] rw=write bs=4k " + options),
                  lines(fmt::format("[a] rw=write bs={} {}", block, options)));
    }
    EXPECT_EQ(after(small_blocks(), "[a] bs=512 filename=f.3"), lines("[a] bs=1m filename=f.3"));
}

TEST(Fio, WhereTheWorkCouldChangeNothingIsEditedAndTheReasonIsGiven) {
    for (const auto& [options, reason] : std::vector<std::pair<std::string, std::string>>{
             {"size=8m number_ios=10", "sets number_ios"},
             {"size=8m verify=crc32c", "sets verify"},
             {"size=8m time_based runtime=60", "sets time_based"},
             {"size=8m timeout=100", "time limit"},
             {"size=8m rw=write:4k", "rw=write:4k"},
             {"size=8m rw=randwrite bs=4k,64k", "uneven"},
             {"size=3m filename=a filename=b:c", "filename more than once"},
             {"size=8m rw=randrw", "rw=randrw"},
             {"size=8m rw=write fsync=1", "syncs"},
             {"size=8m rw=randwrite io_size=1m", "only some"},
             {"size=8m buffer_pattern=0x102030", "buffer_pattern"},
             {"size=8MiB", "only some"},
             {"size=50%", "unknown"},
             {"size=${SIZE}", "unknown"},
             {"filesize=1m-4m", "unknown"},
             {"filename=elsewhere", "size of its files"}}) {
        const Recommendation change =
            remedy_in(advise(small_blocks().profile(), {{"a.fio", lines("[a] bs=4k " + options)}}), "fio-block-size");
        EXPECT_THAT(change.edits, IsEmpty()) << options;
        EXPECT_THAT(change.cautions, ElementsAre(HasSubstr(reason))) << options;
    }
    const std::string checked_later = "[w] rw=write size=8m [r] stonewall size=8m verify=md5";
    EXPECT_EQ(after(small_blocks(), checked_later), lines(checked_later));
}

TEST(Fio, ARangeOrSplitOfSizesGivesWay) {
    for (const std::string sizes : {"bsrange=4k-8k", "bssplit=4k/50:64k/50", "blocksize_range=4k:8k", "bs=1m,4k"}) {
        EXPECT_EQ(after(small_blocks(), "[global] size=16m " + sizes + " [a] rw=write"),
                  lines("[global] size=16m bs=1m [a] rw=write"));
    }
    EXPECT_EQ(after(small_blocks(), "[global] bsrange=4k-8k [a] size=4m bs=1m [b] size=8k"),
              lines("[global] bsrange=4k-8k [a] size=4m bs=1m bsrange=1m-1m [b] size=8k"));
}

TEST(Fio, IncludesAndTheCommandLineCount) {
    const auto job_file = [](const std::string& commands, const std::string& text) {
        const Files files{{"a.fio", text}, {"common.inc", "size=512k\nbs=4k\n"}, {"job.sh", commands + "\n"}};
        const Files result = patched(small_blocks().profile(), files);
        EXPECT_EQ(result.at("common.inc"), files.at("common.inc"));
        return result.at("a.fio");
    };
    EXPECT_EQ(job_file("fio a.fio", "[a]\ninclude common.inc\n"), "[a]\ninclude common.inc\nbs=512k\n");
    EXPECT_EQ(job_file("fio a.fio", "[a]\nsize=4m\ninclude other.inc\n"), "[a]\nsize=4m\ninclude other.inc\n");
    EXPECT_EQ(job_file("fio --size 128k --bs=8k a.fio", "[a]\nbs=4k\n"), "[a]\nbs=128k\n");
    EXPECT_EQ(job_file("SIZE=64k fio a.fio", "[a]\nsize=${SIZE}\n"), "[a]\nsize=${SIZE}\nbs=64k\n");
    EXPECT_EQ(job_file("fio --section=b a.fio", "[a]\nsize=4m\n[b]\nsize=4m\n"), "[a]\nsize=4m\n[b]\nsize=4m\nbs=1m\n");
    for (const char* commands :
         {"fio --size=4m a.fio\nfio --size=256k a.fio", "for s in 4m 8k; do fio --size=$s a.fio; done"}) {
        EXPECT_EQ(job_file(commands, "[a]\nbs=4k\n"), "[a]\nbs=4k\n");
    }
    EXPECT_EQ(
        patched(small_blocks().profile(), {{"job.sh", "fio --bs 4k --name=a --size=2m --name=b --size=4k > out\n"}})
            .at("job.sh"),
        "fio --bs 4k --name=a --size=2m --bs=1m --name=b --size=4k > out\n");
}

TEST(Fio, EachJobThatStopsSyncingSyncsAtItsEnd) {
    EXPECT_EQ(
        after(synced("fio"), "[global] rw=write end_fsync=0 [a] fdatasync=1 [b] fsync=4 end_fsync=1 [c]", any_change),
        lines("[global] rw=write end_fsync=0 [a] fdatasync=0 end_fsync=1 [b] fsync=0 end_fsync=1 [c]"));
}

TEST(Fio, ASiteBansTheBlockSizeByEitherName) {
    for (const std::string key : {"bs", "blocksize"}) {
        EXPECT_THAT(remedy_ids(advise(small_blocks().profile(), {}, "site.ban = '" + key + "'")),
                    Not(Contains("fio-block-size")));
    }
}

} // namespace
} // namespace iosage::testing::fio_test
