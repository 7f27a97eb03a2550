#include "common/checks.h"
#include "common/job_builder.h"
#include "core/profile.h"

namespace iosage::testing::merge_test {
namespace {

Profile process(double start, const std::string& file) {
    Profile profile = JobBuilder(1, 10).shared({.file = file}).profile();
    profile.job.start_time = start;
    profile.job.end_time = start + 10;
    profile.table(Module::posix).edit(0)[posix::F_OPEN_START_TIMESTAMP] = real_word(1);
    return profile;
}

TEST(Merge, MakesRanksOfProcessesInOrderOfStartOnOneClock) {
    const Profile job = merge_profiles({process(105, "/late"), process(100, "/early")}, "job");
    EXPECT_EQ(job.job.processes, 2);
    EXPECT_EQ(job.job.runtime_seconds, 15);
    const Record late = job.table(Module::posix)[1];
    EXPECT_EQ(job.names.find(late.id()), "/late");
    EXPECT_EQ(late.rank(), 1);
    EXPECT_EQ(late.real(posix::F_OPEN_START_TIMESTAMP), 6);
    EXPECT_EQ(late.real(posix::F_CLOSE_END_TIMESTAMP), 0);
}

TEST(Merge, KeepsTheRanksOfAKilledMpiJob) {
    const Profile job = merge_profiles(
        {JobBuilder(4).on_rank(3, {.file = "/a"}).profile(), JobBuilder(4).on_rank(1, {.file = "/b"}).profile()},
        "job");
    EXPECT_EQ(job.job.processes, 4);
    EXPECT_EQ(job.table(Module::posix)[0].rank(), 3);
    EXPECT_EQ(job.table(Module::posix)[1].rank(), 1);
}

TEST(Merge, RevealsThatOneProcessDoesAllTheWork) {
    std::vector<Profile> parts(
        4, JobBuilder(1).on_rank(0, {.file = "/input", .size = 100, .count = 1, .reads = true}).profile());
    parts[2] = JobBuilder(1).on_rank(0, {.file = "/output"}).profile();
    EXPECT_THAT(detected(parts[2]), IsEmpty());
    EXPECT_THAT(detected(merge_profiles(parts, "job")), ElementsAre("parallelism_efficiency"));
}

} // namespace
} // namespace iosage::testing::merge_test
