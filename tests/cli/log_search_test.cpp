#include <filesystem>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::log_search_test {
namespace {

class LogSearch : public ::testing::Test {
protected:
    void SetUp() override {
        put("2026/9/30/ada_old_id41-7_9-30-1-1_1.darshan", "stat-storm");
        put("2026/10/2/ada_new_id42-8_10-2-1-1_1.darshan", "many-files");
        put("2026/10/3/bob_new_id420-9_10-3-1-1_1.darshan", "random-reads");
    }

    void put(const std::string& path, const std::string& name) { site.write(path, read_file(example(name))); }

    Outcome search(const std::vector<std::string>& words) {
        return run_iosage(words, {.environment = {"USER=ada", "DARSHAN_LOGPATH=" + site.path()}});
    }

    TempFolder site;
};

TEST_F(LogSearch, LastIsTheUsersOwnOnTheLatestDay) {
    const Outcome result = search({"--last"});
    EXPECT_THAT(result.out, StartsWith("tiler"));
    EXPECT_THAT(result.err, HasSubstr("ada_new_id42-8"));
}

TEST_F(LogSearch, AJobIdMatchesWholeAndAcrossDays) {
    EXPECT_THAT(search({"--job", "42.server"}).out, StartsWith("tiler"));
    put("2026/10/1/ada_step_id42_10-1-1-1_1.darshan", "stat-storm");
    EXPECT_EQ(search({"--job", "42", "-f", "json"}).json().items().size(), 2U);
    EXPECT_EQ(search({"--last", "--merge", "-f", "json"}).json().at("job").at("processes").number(), 8);
}

TEST_F(LogSearch, AsksDarshanConfigForTheFolder) {
    TempFolder tools;
    std::filesystem::permissions(tools.write("darshan-config", "#!/bin/sh\necho '$SITE_LOGS'\n"),
                                 std::filesystem::perms::owner_all);
    EXPECT_THAT(run_iosage({"--job", "420"}, {.environment = {"PATH=" + tools.path(), "SITE_LOGS=" + site.path()}}).out,
                StartsWith("sampler"));
}

TEST_F(LogSearch, WithoutALogItSaysHowToEnableDarshan) {
    for (const Outcome& result : {search({"--job", "4"}), run_iosage({"--last"}, {.environment = {"PATH=/nowhere"}})}) {
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, AllOf(HasSubstr("LD_PRELOAD"), HasSubstr("DARSHAN_ENABLE_NONMPI")));
    }
}

} // namespace
} // namespace iosage::testing::log_search_test
