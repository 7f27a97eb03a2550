#include <fmt/format.h>

#include "advise/advice_fixture.h"

namespace iosage::testing::file_systems_test {
namespace {

Profile on(std::string_view mounts, JobBuilder job) {
    job.profile().job.mounts = MountTable(mounts);
    return std::move(job.profile());
}

JobBuilder small_shared_writes(Api api = Api::posix) {
    return std::move(
        JobBuilder(256).shared({.file = "/fs/run/out.dat", .size = 512, .count = 100'000, .api = api, .seconds = 50}));
}

JobBuilder many_files() {
    return std::move(JobBuilder(256).many_files(
        20, {.file = "/fs/run/part.{}.{n}", .size = KiB, .count = 1, .seconds = 0.1, .metadata_seconds = 2}));
}

JobBuilder one_stripe(StorageKind system) {
    JobBuilder job(256);
    job.shared({.file = "/fs/run/out.dat", .seconds = 50})
        .stripe("/fs/run/out.dat", {system == StorageKind::cephfs ? -1 : 3});
    job.profile().layouts.at(0).system = system;
    return job;
}

TEST(FileSystemAdvice, EachGetsItsOwn) {
    const auto first = [](std::string_view type, JobBuilder job) {
        return remedy_ids(advise(on(fmt::format("{}\t/fs", type), std::move(job)))).at(0);
    };
    EXPECT_EQ(first("ceph", small_shared_writes()), "cephfs-file-per-node");
    EXPECT_EQ(first("nfs4", small_shared_writes()), "nfs-no-shared-writes");
    EXPECT_EQ(first("gpfs", many_files()), "gpfs-folder-per-node");
    EXPECT_THAT(remedy_ids(advise(on("gpfs\t/fs", small_shared_writes()))), Contains("gpfs-whole-blocks"));
    EXPECT_THAT(remedy_ids(advise(on("fuse.daos\t/fs", small_shared_writes()))), Contains("daos-intercept"));
    EXPECT_EQ(first("fuse.daos", small_shared_writes(Api::independent)), "daos-mpiio-driver");
    EXPECT_EQ(first("beegfs", one_stripe(StorageKind::beegfs)), "beegfs-stripe-wide");
    EXPECT_EQ(first("lustre", one_stripe(StorageKind::lustre)), "lustre-stripe-wide");
}

TEST(FileSystemAdvice, NoneGetsThatOfAnother) {
    const std::vector<std::string> kinds{"lustre", "gpfs", "cephfs", "beegfs", "nfs", "daos"};
    for (const std::string type : {"lustre", "gpfs", "ceph", "beegfs", "nfs", "fuse.daos", "xfs", "rootfs"}) {
        const StorageKind kind = storage_kind(type);
        std::vector<JobBuilder> jobs;
        jobs.push_back(small_shared_writes());
        jobs.push_back(small_shared_writes(Api::independent));
        jobs.push_back(many_files());
        if (has_layouts(kind)) {
            jobs.push_back(one_stripe(kind));
        }
        for (JobBuilder& job : jobs) {
            for (const std::string& id : remedy_ids(advise(on(type + "\t/fs", std::move(job))))) {
                const std::string prefix = id.substr(0, id.find('-'));
                EXPECT_TRUE(prefix == name_of(kind) || std::ranges::count(kinds, prefix) == 0) << id << " on " << type;
            }
        }
    }
}

TEST(FileSystemAdvice, OneStripeIsNoFindingOnCephfs) {
    EXPECT_THAT(finding_ids(advise(on("ceph\t/fs", one_stripe(StorageKind::cephfs))).diagnosis),
                Not(Contains("single_stripe")));
}

TEST(FileSystemAdvice, BeegfsGetsNoMoreStripesThanItHasTargets) {
    const auto report = advise(on("beegfs\t/fs", one_stripe(StorageKind::beegfs)), {},
                               "[[site.file_system]]\npath = \"/fs\"\nstorage_targets = 3");
    EXPECT_EQ(remedy_in(report, "beegfs-stripe-wide").settings.at(0).text,
              "beegfs-ctl --setpattern --numtargets=3 /fs/run");
}

constexpr std::string_view machine = "rootfs\t/\nnfs\t/home\ngpfs\t/gpfs\nlustre\t/lus/scratch\nxfs\t/users";

const detect::Finding* finding_for(const std::string& id, const Access& access, std::string_view mounts = machine) {
    static diagnose::JobReport report;
    report = advise(on(mounts, std::move(JobBuilder(4).on_each_rank(access))));
    return report.diagnosis.find(id);
}

TEST(HomeFolder, HeavyIoThereIsNamedWithWhereElseToGo) {
    const detect::Finding* finding = finding_for("home_folder", {.file = "/home/ada/run/out.{}", .seconds = 30});
    ASSERT_NE(finding, nullptr);
    EXPECT_TRUE(finding->worth_changing);
    EXPECT_EQ(finding->evidence.at(0).text, "the job's nodes also had /lus/scratch (Lustre), /gpfs (GPFS)");
    EXPECT_NE(finding_for("home_folder", {.file = "/gpfs/home2/ada/out.{}", .seconds = 30}), nullptr);
    EXPECT_FALSE(finding_for("home_folder", {.file = "/home/ada/out.{}", .seconds = 30}, "nfs\t/home")->worth_changing);
}

TEST(HomeFolder, IsNoFindingWhereItIsLightLocalOrNoHome) {
    EXPECT_EQ(finding_for("home_folder", {.file = "/home/ada/out.{}", .seconds = 2}), nullptr);
    for (const char* file :
         {"/users/ada/out.{}", "/home/ada/scratch/out.{}", "/lus/scratch/home/out.{}", "/gpfs/homework/out.{}"}) {
        EXPECT_EQ(finding_for("home_folder", {.file = file, .seconds = 30}), nullptr) << file;
    }
}

TEST(HomeFolder, ComesAfterThePatternOnTheSameFiles) {
    const auto report =
        advise(on(machine, std::move(JobBuilder(4).on_each_rank(
                               {.file = "/home/ada/out.{}", .size = 512, .count = 100'000, .seconds = 30}))));
    EXPECT_EQ(report.diagnosis.findings.at(0).id, "access_granularity");
    EXPECT_THAT(remedy_ids(report), Contains("leave-home-folder"));
}

TEST(TemporaryFiles, InALogNeedTheirNameOneRankAndToBeReadBack) {
    const auto is_found = [](const std::string& file, bool reads_back, std::int64_t reader = 0) {
        JobBuilder job(2);
        job.on_rank(0, {.file = file, .seconds = 20});
        job.on_rank(reader, {.file = reads_back ? file : "/gpfs/input", .reads = true});
        const auto report = advise(on(machine, std::move(job)));
        const bool is_named = report.diagnosis.find("temporary_files") != nullptr;
        EXPECT_EQ(std::ranges::count(remedy_ids(report), "temporary-files-on-node") == 1, is_named) << file;
        return is_named;
    };
    EXPECT_TRUE(is_found("/gpfs/run/integrals.tmp", true));
    EXPECT_FALSE(is_found("/gpfs/run/integrals.tmp", false));
    EXPECT_FALSE(is_found("/gpfs/run/integrals.tmp", true, 1));
    EXPECT_FALSE(is_found("/gpfs/run/result.h5", true));
    EXPECT_FALSE(is_found("/users/ada/integrals.tmp", true));
}

} // namespace
} // namespace iosage::testing::file_systems_test
