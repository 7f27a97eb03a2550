#include "base/input_file.h"
#include "common/chat_server.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::evaluate_snapshots_test {
namespace {

class EvaluateSnapshots : public ::testing::Test {
protected:
    [[nodiscard]] Outcome run(std::vector<std::string> words) const {
        words.insert(words.begin(), "evaluate");
        return run_iosage(words, {.environment = {"XDG_CACHE_HOME=" + folder / "cache"}, .folder = folder.path()});
    }
    [[nodiscard]] Outcome score(std::vector<std::string> words = {}) const {
        words.insert(words.begin(), {"workflow", "--snapshots", file});
        return run(words);
    }
    [[nodiscard]] std::vector<Node> strategies(std::vector<std::string> words = {}) const {
        words.insert(words.end(), {"-f", "json"});
        return score(words).json().at("strategies").items();
    }

    TempFolder folder;
    std::string ours = read_file(source_path("examples/workflows/snapshots.jsonl"));
    std::string file = folder.write("set/snapshots.jsonl", ours);
};

TEST_F(EvaluateSnapshots, TheRulesAndTheMostFrequentClassAreAlwaysShown) {
    const std::vector<Node> results = strategies();
    ASSERT_EQ(results.size(), 2U);
    EXPECT_EQ(results[0].at("correct").number(), 12);
    EXPECT_EQ(results[0].at("coverage").number(), 11.0 / 12);
    EXPECT_EQ(results[1].at("correct").number(), 1);
    EXPECT_THAT(score().out, AllOf(HasSubstr("12 of 12"), HasSubstr("most_frequent"), HasSubstr("Calibration")));
    EXPECT_THAT(score({"-f", "markdown"}).out, HasSubstr("|---|--:|"));
}

TEST_F(EvaluateSnapshots, DataAndFoldersGiveTheSame) {
    const std::string expected = score().out;
    EXPECT_EQ(run({"--data", file}).out, expected);
    EXPECT_EQ(run({"--data", "set"}).out, expected);
    EXPECT_EQ(score({"--save-answers", "set/answers.jsonl"}).out, expected);
    EXPECT_THAT(run({"--snapshots", "set"}).out, AllOf(HasSubstr("12 of 12"), HasSubstr("not read: answers.jsonl")));
}

TEST_F(EvaluateSnapshots, SavedFileVariationsChangeNothing) {
    ASSERT_EQ(score({"--save-answers", "answers.jsonl"}).status, 0);
    const std::string answers = read_file(folder / "answers.jsonl");
    const std::string expected = score({"--answers", "answers.jsonl"}).out;
    ASSERT_THAT(expected, HasSubstr("rules (recorded)"));
    const std::vector<std::function<std::string(const std::string&)>> variations{
        [](const auto& text) { return "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n"); },
        [](const auto& text) { return replace_all(text, "\n", "\r"); },
        [](const auto& text) { return "\n" + replace_all(text, "\n", "  \n\n"); },
        [](const auto& text) { return "[" + replace_all(std::string(trim(text)), "\n", ",\n") + "]"; },
        [](const auto& text) { return replace_all(text, "data_skew", "Data Skew"); },
        [](const auto& text) {
            std::string wide = "\xFF\xFE";
            for (const char c : text) {
                wide += {c, '\0'};
            }
            return wide;
        }};
    for (const auto& vary : variations) {
        EXPECT_EQ(run({"--data", folder.write("s", vary(ours)), "--answers", folder.write("a", vary(answers))}).out,
                  expected);
    }
}

TEST_F(EvaluateSnapshots, SubsetsIntersectAndOptionalFiguresCanBeHidden) {
    EXPECT_EQ(strategies({"--only", "even", "--only", "1-7"})[0].at("answers").number(), 3);
    const Node hidden = strategies({"--only", "3-5", "--without-optional"})[0];
    EXPECT_EQ(hidden.at("failure_modes").at("undetermined").number(), 3);
}

TEST_F(EvaluateSnapshots, AFigureThatMostLabelsHaveIsNotOptional) {
    const auto correct = [&] { return strategies({"--without-optional"})[0].at("correct").number(); };
    const std::string skewed = R"({"stage": "a", "io_imbalance_ratio": 6, "straggler_share": 0.8,
                                   "annotation": {"bottleneck": "data_skew"}})";
    const std::string busy = R"({"stage": "b", "cpu_util_pct": 95, "annotation": {"bottleneck": "compute_bound"})";
    folder.write("set/snapshots.jsonl", "[" + skewed + "," + busy + "}]");
    EXPECT_EQ(correct(), 0);
    folder.write("set/snapshots.jsonl",
                 "[" + skewed + "," + busy + R"(, "io_imbalance_ratio": 1, "straggler_share": 0}])");
    EXPECT_EQ(correct(), 1);
}

TEST_F(EvaluateSnapshots, ADoubtfulLabelIsFoundFromTheValues) {
    folder.write("set/snapshots.jsonl", replace_all(ours, "read_bandwidth_saturation", "storage_bandwidth_saturation"));
    EXPECT_EQ(strategies()[0].at("failure_modes").at("doubtful_label").number(), 1);
    const Node result = score({"--skip-doubtful", "-f", "json"}).json();
    EXPECT_THAT(result.at("doubtful_labels").texts(), ElementsAre("stage-06"));
    EXPECT_EQ(result.at("snapshots").number(), 11);
}

TEST_F(EvaluateSnapshots, SiblingsFollowFromTheRulesInUse) {
    std::string rules = "format = 1\n";
    for (const std::string name : {"wide", "narrow", "busy"}) {
        rules += "[class." + name + "]\ntitle = 't'\nmeaning = 'm'\nremedy = 'r'\ncures = 'all_time'\n";
    }
    folder.write("own/workflow/rules.toml", rules + "[[rule]]\nclass = 'wide'\nwhen = ['num_tasks > 8']\n"
                                                    "[[rule]]\nclass = 'narrow'\nwhen = ['num_tasks <= 8']\n"
                                                    "[[rule]]\nclass = 'busy'\nwhen = ['cpu_util_pct > 90']\n");
    folder.write("set/snapshots.jsonl", R"([
        {"id": "right", "stage": "a", "num_tasks": 64, "annotation": {"bottleneck": "wide"}},
        {"id": "swapped", "stage": "a", "num_tasks": 64, "annotation": {"bottleneck": "narrow"}},
        {"id": "unrelated", "stage": "a", "num_tasks": 64, "annotation": {"bottleneck": "busy"}}])");
    EXPECT_THAT(score({"--knowledge", "own", "-f", "json"}).json().at("doubtful_labels").texts(),
                ElementsAre("swapped"));
}

TEST_F(EvaluateSnapshots, AModelsAnswersAreScoredSavedAndScoredAlikeAgain) {
    ChatServer server;
    server.then(openai_reply("no idea")).then(openai_reply("{", "length")).then({.status = 403});
    server.then(openai_reply(R"({"bottleneck": "data_skew", "confidence": "high", "key_signals": ["num_tasks: 64"]})"));
    const std::vector<Node> live = strategies({"--llm", "--llm-url", server.url(), "--llm-model", "m", "--threads", "1",
                                               "--strategy", "few-shot,zero_shot", "--save-answers", "saved.jsonl"});
    ASSERT_EQ(live.size(), 4U);
    EXPECT_EQ(live[2].at("name").text(), "few_shot");
    EXPECT_EQ(live[2].at("answers").number(), 11);
    EXPECT_EQ(live[2].at("failed_calls").number(), 1);
    EXPECT_EQ(live[2].at("failure_modes").at("invalid_reply").number(), 2);
    EXPECT_EQ(live[3].at("correct").number(), 1);
    EXPECT_EQ(live[3].at("grounding").at("grounded_signals").number(), 5);
    EXPECT_EQ(live[3].at("mean_tokens").number(), 2740);
    ASSERT_EQ(server.requests().size(), 24U);
    for (const ReceivedRequest& request : server.requests()) {
        EXPECT_THAT(request.body, AllOf(Not(HasSubstr("stage-0")), Not(HasSubstr("annotation"))));
    }
    const std::vector<Node> recorded = strategies({"--answers", "saved.jsonl"});
    ASSERT_EQ(recorded.size(), 5U);
    for (const char* field : {"answers", "correct", "macro_f1", "mean_tokens"}) {
        EXPECT_EQ(recorded[3].at(field).number(), live[2].at(field).number()) << field;
    }
}

TEST_F(EvaluateSnapshots, ARefusedKeyStopsAfterOneCall) {
    ChatServer server;
    server.then({.status = 401});
    const Outcome result = score({"--llm", "--llm-url", server.url(), "--llm-model", "m"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("IOSAGE_LLM_KEY"));
    EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(EvaluateSnapshots, UnknownAndRepeatedIdsAreNamed) {
    const std::string known = "{\"id\": \"stage-01\", \"predicted\": \"compute_bound\"}\n";
    const std::string stray = "{\"id\": \"x9\", \"predicted\": \"compute_bound\"}\n";
    EXPECT_THAT(score({"--answers", folder.write("a", known + stray)}).out,
                AllOf(HasSubstr("1 of 1"), HasSubstr("\"x9\" at"), HasSubstr("no answer for 11 snapshots")));
    EXPECT_THAT(score({"--answers", folder.write("a", stray)}).err, HasSubstr("no answer has a snapshot's id"));
    EXPECT_THAT(score({"--answers", folder.write("a", known + known)}).err,
                AllOf(HasSubstr("a:2"), HasSubstr("already"), HasSubstr("a:1")));
    EXPECT_THAT(score({"--snapshots", file, "--answers", folder.write("a", known)}).err,
                HasSubstr("two snapshots have the id \"stage-01\""));
}

TEST_F(EvaluateSnapshots, MistakesAreRefusedAndLoseNothing) {
    for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{"--only", "half"}, "odd, even"},
             {{"--only", "90-99"}, "none is left"},
             {{"--strategy", "few_shot"}, "add --llm"},
             {{"--llm", "--strategy", "magic"}, "chain_of_thought"},
             {{"default"}, "not expected: default"},
             {{"--save-answers", file}, "would destroy an input"},
             {{"--save-answers", "x", "-o", "./x"}, "same place"}}) {
        const Outcome result = score(words);
        EXPECT_EQ(result.status, 2) << message;
        EXPECT_THAT(result.err, HasSubstr(message));
    }
    EXPECT_THAT(run({"--snapshots", "set", "-f", "json", "-o", file}).err, HasSubstr("would destroy an input"));
    EXPECT_THAT(run({"workflow", "--answers", file}).err, HasSubstr("add --snapshots"));
    EXPECT_THAT(run({"--snapshots", folder.write("bare.json", R"({"stage": "a"})")}).err, HasSubstr("with a label"));
    EXPECT_EQ(read_file(file), ours);
}

} // namespace
} // namespace iosage::testing::evaluate_snapshots_test
