// The snapshots and answers are those of "LLM-Assisted Workflow I/O Bottleneck Diagnosis" (Chen, Dreux-Egger, Tang).
#include <fmt/format.h>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"
#include "workflow/rules.h"
#include "workflow/snapshot_file.h"

namespace iosage::testing::study_snapshots_test {
namespace {

class StudySnapshots : public ::testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_OUTSIDE_DATA();
        file = outside_data("workflows/snapshots/snapshots.jsonl");
    }
    [[nodiscard]] Node score(std::vector<std::string> words) const {
        words.insert(words.begin(), {"evaluate", "--snapshots", file, "-f", "json"});
        return run_iosage(words).json();
    }

    std::string file;
};

TEST_F(StudySnapshots, TheRecordedAnswersGiveThePublishedTable) {
    const std::string answers = outside_data("workflows/snapshots/recorded-answers.jsonl");
    const std::vector<Node> all = score({"--answers", answers}).at("strategies").items();
    const std::vector<Node> first = score({"--answers", answers, "--only", "1-50"}).at("strategies").items();
    std::vector<std::string> rows;
    for (std::size_t index = 2; index < all.size(); ++index) {
        const Node& row = all[index];
        rows.push_back(fmt::format("{} {}/{} {:.3f} {}/{} {:.0f}", row.at("name").text(), row.at("correct").number(),
                                   row.at("answers").number(), row.at("macro_f1").number(),
                                   first.at(index).at("correct").number(), first.at(index).at("answers").number(),
                                   row.at("mean_tokens").number()));
    }
    EXPECT_THAT(rows, UnorderedElementsAre("rule_based 351/385 0.903 35/50 0", "classify_only 171/385 0.390 34/50 731",
                                           "zero_shot 370/385 0.958 50/50 1053", "few_shot 356/380 0.932 47/47 3672",
                                           "chain_of_thought 370/385 0.958 50/50 1361"));
    EXPECT_EQ(all.at(1).at("correct").number(), 42);
}

TEST_F(StudySnapshots, ThirteenLabelsContradictTheirFigures) {
    std::vector<std::string> expected;
    for (const int number : {261, 263, 264, 267, 268, 270, 273, 275, 277, 279, 280, 282, 283}) {
        expected.push_back(fmt::format("snap_{}", number));
    }
    EXPECT_EQ(score({}).at("doubtful_labels").texts(), expected);
}

// The rules' thresholds were set on the odd ones.
TEST_F(StudySnapshots, TheRulesHoldOnTheEvenOnes) {
    const Node rules = score({"--only", "even", "--skip-doubtful"}).at("strategies").items().at(0);
    EXPECT_EQ(rules.at("answers").number(), 187);
    EXPECT_GE(rules.at("accuracy").number(), 0.97);
}

TEST_F(StudySnapshots, AllThatTheRulesCiteIsGrounded) {
    const Node grounding = score({}).at("strategies").items().at(0).at("grounding");
    EXPECT_GT(grounding.at("numbers").number(), 385);
    EXPECT_EQ(grounding.at("grounded_signals").number(), grounding.at("signals").number());
    EXPECT_EQ(grounding.at("grounded_numbers").number(), grounding.at("numbers").number());
}

TEST_F(StudySnapshots, IdsAndOrderDoNotMatter) {
    TempFolder folder;
    const auto confusion = [&] {
        const std::string report = run_iosage({"evaluate", "--snapshots", file}).out;
        return report.substr(report.find("Evidence"));
    };
    const std::string expected = confusion();
    const std::string text = read_file(file);
    std::string reversed;
    for (const std::string_view line : split(trim(text), '\n')) {
        reversed.insert(0, fmt::format("{{\"id\": \"same\"{}\n", line.substr(line.find(','))));
    }
    file = folder.write("reversed.jsonl", reversed);
    EXPECT_EQ(confusion(), expected);
}

// In these snapshots each optional figure occurs in one class only, so its presence alone would give the label away.
TEST_F(StudySnapshots, HarmlessValuesForTheAbsentFiguresChangeNoAnswer) {
    const workflow::Rules rules{KnowledgeFiles()};
    std::size_t changed = 0;
    for (workflow::StoredSnapshot& stored : workflow::read_snapshots(read_file(file), file)) {
        workflow::Snapshot padded = stored.snapshot;
        stored.snapshot.complete();
        const double running = padded["parallelism"].number;
        struct Harmless {
            workflow::MetricName name;
            double value;
        };
        const std::vector<Harmless> harmless{
            {"competing_jobs", 0},        {"io_imbalance_ratio", 1},       {"hot_node_count", 0},
            {"data_staged", 1},           {"remote_access_latency_ms", 1}, {"checkpoint_size_mb", 0},
            {"checkpoint_interval_s", 0}, {"num_checkpoints", 0},          {"total_checkpoint_io_mb", 0},
            {"num_shared_files", 0},      {"shared_output_files", 0},      {"writers_per_shared_file", 1},
            {"io_parallelism", running},  {"io_workers", running}};
        // What follows from the other figures is not absent, and must not be contradicted.
        for (const auto& [name, value] : harmless) {
            if (!stored.snapshot.has(name)) {
                padded.set(name, value);
            }
        }
        if (!padded.has("intended_staging_tier")) {
            padded.set_text("intended_staging_tier", "local_ssd");
        }
        padded.complete();
        changed += rules.judge(padded).bottleneck == rules.judge(stored.snapshot).bottleneck ? 0 : 1;
    }
    EXPECT_EQ(changed, 0U);
}

} // namespace
} // namespace iosage::testing::study_snapshots_test
