#include "core/file_system.h"

#include <fmt/format.h>

#include "common/checks.h"
#include "core/layout_query.h"

namespace iosage::testing::file_system_test {
namespace {

using enum StorageKind;

Job job_with(std::string_view mounts) {
    return {.mounts = MountTable(mounts)};
}

TEST(FileSystems, AreKnownByTheirMountTypes) {
    const Job job = job_with("rootfs\t/\nlustre\t/a\ngpfs\t/b\nceph\t/c\nfuse.ceph-fuse\t/d\nbeegfs\t/e\nnfs4\t/f\n"
                             "fuse.daos\t/g\nxfs\t/h\ndvs\t/i\nfuse.sshfs\t/j");
    const FileSystems systems(job);
    std::vector<StorageKind> kinds;
    for (const char folder : std::string("abcdefghijk")) {
        kinds.push_back(systems.of(fmt::format("/{}/file", folder)).kind);
    }
    EXPECT_THAT(kinds, ElementsAre(lustre, gpfs, cephfs, cephfs, beegfs, nfs, daos, local, other, unknown, unknown));
}

TEST(FileSystems, AMountHoldsOnlyWhatLiesBelowItAndHidesTheOneBeneath) {
    const Job job = job_with("ext4\t/\nautofs\t/home\nnfs\t/home\nlustre\t/scratch\ntmpfs\t/scratch/ram");
    const FileSystems systems(job);
    EXPECT_EQ(systems.of("/scratch2/file").kind, local);
    EXPECT_EQ(systems.of("/scratch/ramps").kind, lustre);
    EXPECT_EQ(systems.of("/scratch/ram/file").kind, local);
    EXPECT_EQ(systems.of("/home/ada/file").kind, nfs);
    EXPECT_EQ(systems.of("relative").kind, unknown);
}

TEST(FileSystems, TheSiteOutranksTheMountTable) {
    const Job job = job_with("ext4\t/\ndvs\t/global/cfs");
    const std::vector<SiteFileSystem> site{{"/global", "gpfs", {}, {}}, {"/global/cfs/fast", "", {}, {}}};
    const FileSystems systems(job, {site});
    EXPECT_EQ(systems.of("/global/cfs/file").kind, gpfs);
    EXPECT_EQ(systems.of("/global/cfs/fast/file").kind, gpfs);
    EXPECT_EQ(systems.of("/tmp/file").kind, local);
}

TEST(FileSystems, AProfileIsForOneMountAndOnALocalDiskForOneHost) {
    const std::vector<StorageProfile> probed{
        {"/", "ext4", "laptop"}, {"/scratch", "lustre", "node7"}, {"/data", "nfs", "node7"}};
    Job job = job_with("ext4\t/\nlustre\t/scratch\ngpfs\t/data");
    EXPECT_EQ(FileSystems(job, {{}, probed}).of("/scratch/file").profile, &probed[1]);
    EXPECT_EQ(FileSystems(job, {{}, probed}).of("/data/file").profile, nullptr);
    EXPECT_EQ(FileSystems(job, {{}, probed}).of("/tmp/file").profile, nullptr);
    job.nodes = {"laptop"};
    EXPECT_EQ(FileSystems(job, {{}, probed}).of("/tmp/file").profile, probed.data());
}

template <class Number> std::string bytes_of(Number number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// lov_user_md_v1, or with a pool v3.
std::string plain_layout(std::uint32_t size, const std::vector<std::uint32_t>& targets, std::string pool = "") {
    std::string bytes = bytes_of(pool.empty() ? 0x0BD10BD0 : 0x0BD30BD0) + bytes_of(1) + std::string(16, 'i') +
                        bytes_of(size) + bytes_of(static_cast<std::uint16_t>(targets.size())) + std::string(2, '\0');
    pool.resize(pool.empty() ? 0 : 16);
    bytes += pool;
    for (const std::uint32_t target : targets) {
        bytes += std::string(20, 'o') + bytes_of(target);
    }
    return bytes;
}

/// Three components, of which the file has not reached the last.
std::string progressive_layout() {
    const std::vector parts{plain_layout(MiB, {4}), plain_layout(4 * MiB, {1, 2}, "flash"), plain_layout(MiB, {0})};
    const std::array<std::int64_t, 4> edges{0, 64 * MiB, GiB, -1};
    std::string head =
        bytes_of(0x0BD60BD0) + std::string(10, '\0') + bytes_of(std::uint16_t{3}) + std::string(16, '\0');
    std::string body;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        head += bytes_of(1) + bytes_of(part < 2 ? 0x10 : 0) + bytes_of(edges[part]) + bytes_of(edges[part + 1]) +
                bytes_of(static_cast<int>(32 + 3 * 48 + body.size())) + bytes_of(static_cast<int>(parts[part].size())) +
                std::string(16, '\0');
        body += parts[part];
    }
    return head + body;
}

TEST(LayoutAttribute, OfLustreGivesItsTargets) {
    const StripeComponent plain =
        parse_lustre_layout(plain_layout(MiB, {7, 9})).value_or(StripeLayout()).components.at(0);
    EXPECT_EQ(plain.stripe_size, MiB);
    EXPECT_THAT(plain.targets, ElementsAre(7, 9));

    const std::vector<StripeComponent> parts =
        parse_lustre_layout(progressive_layout()).value_or(StripeLayout()).components;
    ASSERT_EQ(parts.size(), 2);
    EXPECT_THAT(parts[0].targets, ElementsAre(4));
    EXPECT_THAT(parts[1].targets, ElementsAre(1, 2));
    EXPECT_EQ(std::tuple(parts[1].extent_start, parts[1].extent_end, parts[1].pool),
              std::tuple(64 * MiB, GiB, "flash"));
}

TEST(LayoutAttribute, ThatIsCutGivesNoTargetThatItLacks) {
    const std::string whole = progressive_layout();
    for (std::size_t length = 0; length < whole.size(); ++length) {
        const StripeLayout layout = parse_lustre_layout(whole.substr(0, length)).value_or(StripeLayout());
        for (const StripeComponent& part : layout.components) {
            EXPECT_THAT(part.targets, ::testing::IsSubsetOf({4, 1, 2})) << length;
        }
    }
}

TEST(LayoutAttribute, OfCephGivesStripesWithoutTargets) {
    const StripeLayout layout =
        parse_ceph_layout("stripe_unit=1048576 stripe_count=2 object_size=4194304 pool=data").value_or(StripeLayout());
    EXPECT_EQ(layout.components.at(0).stripe_size, MiB);
    EXPECT_THAT(layout.components.at(0).targets, ElementsAre(-1, -1));
    EXPECT_FALSE(parse_ceph_layout(""));
}

} // namespace
} // namespace iosage::testing::file_system_test
