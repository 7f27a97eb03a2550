#include "common/checks.h"
#include "core/file_family.h"

namespace iosage::testing::file_family_test {
namespace {

std::string pattern(const std::vector<std::string_view>& names) {
    return common_pattern(names);
}

TEST(FileFamily, JoinsNamesThatDifferInNumbersOrIds) {
    EXPECT_EQ(family_key("/run/ckpt_7.h5"), family_key("/run/ckpt_1200.h5"));
    EXPECT_EQ(family_key("/case/processor3/0.5/U"), family_key("/case/processor12/1.25/U"));
    EXPECT_EQ(family_key("/tmp/part-3fa85f64.bin"), family_key("/tmp/part-beef0a17.bin"));
    EXPECT_NE(family_key("/run/wrfout_d01"), family_key("/run/wrfrst_d01"));
    EXPECT_NE(family_key("/run/a1.dat"), family_key("/run/b1.dat"));
}

std::vector<std::uint32_t> families_of(const std::vector<FamilyMember>& files, LoneNames lone_names) {
    return group_files(files.size(), [&](std::size_t file) { return files[file]; }, lone_names).family_of;
}

TEST(FileFamily, GoesByRoleThenByNameThenByDirection) {
    EXPECT_THAT(families_of({{"/r/a1"},
                             {"/x.py", FileRole::software},
                             {"/r/a2"},
                             {"/y.so", FileRole::software},
                             {"/r/1234567"},
                             {"/r/2345678"},
                             {.path = "/r/3456789", .is_written = true},
                             {.path = "/r/4567890", .stands_alone = true}},
                            LoneNames::apart),
                ElementsAre(0, 1, 0, 1, 2, 2, 3, 4));
}

TEST(FileFamily, GathersMoreThanEightLoneNamesIfAsked) {
    std::vector<FamilyMember> files{{"/d/g.jpg"}, {"/d/h.jpg"}, {"/d/i.jpg"}, {"/d/j.jpg"}, {"/d/k.jpg"},
                                    {"/d/l.jpg"}, {"/d/m.jpg"}, {"/d/n.jpg"}, {"/d/o.jpg"}, {"/d/p.txt"}};
    EXPECT_THAT(families_of(files, LoneNames::gathered), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 1));
    EXPECT_EQ(families_of(files, LoneNames::apart).back(), 9U);
    files.erase(files.begin());
    EXPECT_EQ(families_of(files, LoneNames::gathered).back(), 8U);
}

TEST(FileFamily, PatternsKeepWhatIsCommonAndDoNotCutNumbers) {
    EXPECT_EQ(pattern({"/r/ckpt_10.h5", "/r/ckpt_110.h5"}), "/r/ckpt_*.h5");
    EXPECT_EQ(pattern({"/r/wrfrst_d01_2020-01-01", "/r/wrfrst_d01_2021-02-02"}), "/r/wrfrst_d01_*");
    EXPECT_EQ(pattern({"/c/processor0/1/U", "/c/processor1/2/U"}), "/c/processor*/*/U");
    EXPECT_EQ(pattern({"/r/aa", "/r/aaa"}), "/r/aa*");
}

TEST(FileFamily, TellsSoftwareFromData) {
    EXPECT_TRUE(is_software("/env/lib/python3.11/site-packages/numpy/version.txt"));
    EXPECT_TRUE(is_software("/sw/libhdf5.so.200"));
    EXPECT_TRUE(is_software("/tmp/ompi.node1.1000/jf.53/1/contact.txt"));
    EXPECT_TRUE(is_software("/dev/shm/vader_segment.node1.0.3ac0001.2"));
    EXPECT_FALSE(is_software("/scratch/ompi.4.1/results/out.dat"));
    EXPECT_FALSE(is_software("/scratch/python/sample.npy"));
}

} // namespace
} // namespace iosage::testing::file_family_test
