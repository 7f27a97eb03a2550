#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::evaluate_test {
namespace {

class Evaluate : public ::testing::Test {
protected:
    [[nodiscard]] Outcome run(std::vector<std::string> words) const {
        words.insert(words.begin(), "evaluate");
        return run_iosage(words, {.folder = folder.path()});
    }

    TempFolder folder;
    std::string runs = source_path("examples");
    std::string scenario = source_path("examples/scenarios/wrf-restart");
    std::string stages = source_path("examples/workflows/snapshots.jsonl");
};

TEST_F(Evaluate, TheSecondWordMayBeLeftOut) {
    using Arguments = std::vector<std::string>;
    for (const auto& [whole, brief] : std::vector<std::pair<Arguments, Arguments>>{
             {{"detector", "--data", runs}, {"--data", runs}},
             {{"advice", "--data", runs}, {"--data", runs, "--advice"}},
             {{"advice", "--scenarios", scenario}, {"--scenarios=" + scenario}},
             {{"workflow", "--snapshots", stages}, {"--snapshots", stages}},
             {{"workflow", "--data", stages}, {"-j", "1", "--data=" + stages}}}) {
        const Outcome expected = run(whole);
        EXPECT_EQ(expected.status, 0) << expected.err;
        EXPECT_EQ(run(brief).out, expected.out) << whole[0];
    }
}

TEST_F(Evaluate, EachCommandHasOnlyItsOwnOptions) {
    const auto help = [&](const std::string& command) { return run({command, "--help"}).out; };
    EXPECT_THAT(help("detector"), AllOf(HasSubstr("--sweep"), Not(HasSubstr("--llm")), Not(HasSubstr("--only"))));
    EXPECT_THAT(help("advice"), AllOf(HasSubstr("--scenarios"), Not(HasSubstr("--sweep")), Not(HasSubstr("--only"))));
    EXPECT_THAT(help("workflow"), AllOf(HasSubstr("--only"), Not(HasSubstr("--folds")), HasSubstr("Examples:")));
    EXPECT_THAT(run({"--help"}).out, AllOf(HasSubstr("evaluate detector"), HasSubstr("evaluate workflow")));
    EXPECT_THAT(run({"--data", runs, "--data", stages}).err, HasSubstr("separate commands"));
}

TEST_F(Evaluate, ARecipeMayHaveACommandsName) {
    const std::string recipe = read_file(source_path("knowledge/recipes/default.toml"));
    // Only a recipe clashes with the rules.
    const auto is_taken_for_recipe = [&](const std::string& word) {
        return contains(run({word, "--detector", "rules", "--knowledge", "own"}).err, "a recipe trains");
    };
    folder.write("own/recipes/advice.toml", recipe);
    folder.write("workflow", recipe);
    folder.write("detector", "An earlier report");
    EXPECT_TRUE(is_taken_for_recipe("advice"));
    EXPECT_TRUE(is_taken_for_recipe("workflow"));
    EXPECT_FALSE(is_taken_for_recipe("detector"));
}

TEST_F(Evaluate, TheLimitsOfALanguageModelMustBePositive) {
    for (const std::string option : {"--llm-timeout", "--llm-max-tokens"}) {
        EXPECT_THAT(run({"advice", "--llm", option, "0"}).err, HasSubstr(option + " cannot be"));
    }
}

} // namespace
} // namespace iosage::testing::evaluate_test
