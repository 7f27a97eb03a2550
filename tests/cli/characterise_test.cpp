#include <fmt/format.h>

#include <filesystem>

#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::characterise_test {
namespace {

using ::testing::ContainsRegex;

const std::vector<std::string> cases{"fio/bursts", "gromacs/water", "python/edge", "sqlite/inserts"};

std::string sample(const std::string& name) {
    return source_path("examples/study/results/" + name);
}

class Characterise : public ::testing::Test {
protected:
    Outcome explore(std::vector<std::string> words) {
        words.insert(words.begin(), "explore");
        return run_iosage(words, {.environment = {"XDG_CACHE_HOME=" + cache.path()}});
    }

    void label(const std::string& run) {
        std::filesystem::create_directories(labelled / run);
        std::filesystem::copy(sample(run), labelled / run, std::filesystem::copy_options::recursive);
    }

    /// "none" for none.
    std::string name_of(const std::string& trace) {
        const Node result = explore({trace, "--like", labelled.path(), "-fjson"}).json();
        const Node& name = result.at("resemblance").at("application");
        return name.type() == Node::Type::null ? "none" : name.text();
    }

    TempFolder cache;
    TempFolder labelled;
};

TEST_F(Characterise, FioWritesEveryThreeSecondsBesideSteadyReads) {
    EXPECT_THAT(explore({sample("fio/bursts/1")}).out,
                AllOf(HasSubstr("Calls over time"), ContainsRegex("pwrite64 [^\n]* periodically, every 3.0 s +700"),
                      ContainsRegex("pread64 [^\n]* throughout +200")));
    const Node result = explore({sample("fio/bursts/2"), "-fjson"}).json();
    const Node& writes = result.at("calls_over_time").at("calls").items().at(0);
    EXPECT_EQ(writes.at("timing").text(), "periodic");
    EXPECT_NEAR(writes.at("period_seconds").number(), 3, 0.05);
    EXPECT_EQ(writes.at("by_node").items().at(0).at("calls").number(), 700);
}

TEST_F(Characterise, EachThirdRunIsNamedByTheFirstTwo) {
    for (const std::string& name : cases) {
        label(name + "/1");
        label(name + "/2");
    }
    EXPECT_EQ(name_of(sample("fio/bursts/3")), "fio");
    EXPECT_EQ(name_of(sample("gromacs/water/3")), "gromacs");
    EXPECT_EQ(name_of(sample("sqlite/inserts/3")), "sqlite");
}

TEST_F(Characterise, AnApplicationThatIsLeftOutIsNamedAsNone) {
    for (const std::string& left_out : cases) {
        for (const std::string& name : cases) {
            std::filesystem::remove_all(labelled / name);
            if (name != left_out) {
                label(name + "/1");
                label(name + "/2");
            }
        }
        EXPECT_EQ(name_of(sample(left_out + (left_out == "python/edge" ? "/2" : "/3"))), "none") << left_out;
    }
}

TEST_F(Characterise, ARunIsNotNamedAfterItself) {
    label("fio/bursts/1");
    const Outcome alone = explore({labelled / "fio/bursts/1", "--like", labelled.path()});
    EXPECT_NE(alone.status, 0);
    EXPECT_THAT(alone.err, HasSubstr("no run but the one"));
    label("sqlite/inserts/1");
    EXPECT_EQ(name_of(labelled / "fio/bursts/1/"), "none");
    EXPECT_EQ(name_of(labelled / "fio/bursts/1/tracer"), "none");
}

TEST_F(Characterise, RepeatedRunsAreComparedCaseByCase) {
    EXPECT_THAT(explore({sample("gromacs/water")}).out, HasSubstr("gromacs/water: the 3 runs agree"));
    EXPECT_EQ(explore({sample(""), "-fjson"}).json().at("run_sets").items().size(), 4U);
    EXPECT_THAT(explore({sample("fio/bursts"), "-fcsv"}).out,
                HasSubstr("fio/bursts,fio/bursts/2,,pwrite64,700,periodic,3.0"));
    EXPECT_THAT(explore({sample("fio/bursts"), "--view", "file"}).err, HasSubstr("name one run"));
}

TEST_F(Characterise, RunsThatAreNamedTogetherAreComparedWhateverTheirCases) {
    EXPECT_THAT(explore({sample("fio/bursts/1"), sample("sqlite/inserts/1")}).out,
                AllOf(HasSubstr("The 2 runs do not agree"), ContainsRegex("Counts: different for [^\n]*pread64")));
}

TEST_F(Characterise, AnonymisingHidesNodesAndLabels) {
    const std::string run = "secretapp/secretcase/";
    for (const char* number : {"1", "2"}) {
        std::filesystem::create_directories(labelled / run);
        std::filesystem::copy(sample("sqlite/inserts/") + number, labelled / (run + number),
                              std::filesystem::copy_options::recursive);
    }
    for (const std::string& input : {labelled / run, labelled / (run + "1")}) {
        const Outcome outcome = explore({input, "--like", labelled.path(), "--anonymize", "-fjson"});
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("nearest_run"), Not(HasSubstr("secret")), Not(HasSubstr("\"vm\""))));
    }
}

} // namespace
} // namespace iosage::testing::characterise_test
