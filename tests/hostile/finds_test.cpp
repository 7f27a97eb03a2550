#include <filesystem>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/files.h"
#include "fuzz/targets.h"

namespace iosage::testing::finds_test {
namespace {

/// Each file lies in the folder of its target.
bool run_target_on(const std::string& path) {
    return fuzz::target_named(std::filesystem::path(path).parent_path().filename().native()).run(read_file(path));
}

TEST(Fuzzing, NoFindBreaksItsTargetAgain) {
    const std::vector<std::string> finds = files_below(source_path("tests/fuzz/finds"), "");
    ASSERT_THAT(finds, Not(IsEmpty()));
    for (const std::string& path : finds) {
        EXPECT_NO_THROW(run_target_on(path)) << path;
    }
}

/// A seed that is refused takes the fuzzer nowhere.
TEST(Fuzzing, EverySeedIsAccepted) {
    const std::vector<std::string> seeds = files_below(source_path("tests/fuzz/seeds"), "");
    ASSERT_THAT(seeds, Not(IsEmpty()));
    for (const std::string& path : seeds) {
        EXPECT_TRUE(run_target_on(path)) << path;
    }
}

} // namespace
} // namespace iosage::testing::finds_test
