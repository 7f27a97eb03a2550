#include "workflow/scoring/answer_scores.h"

#include <deque>

#include "common/checks.h"
#include "workflow/scoring/labelled_snapshots.h"

namespace iosage::testing::answer_scores_test {
namespace {

using workflow::Answer;
using workflow::FailureMode;

const std::string reads = "read_bandwidth_saturation";
const std::string writes = "storage_bandwidth_saturation";

/// All answers concern one snapshot, which mostly reads, at the storage's peak.
class AnswerScoring : public ::testing::Test {
protected:
    AnswerScoring() {
        snapshot.set("read_share", 0.9);
        snapshot.set("bw_utilization_ratio", 0.95);
        snapshot.set("iops", 500);
        snapshot.set("cpu_util_pct", 20);
    }
    void add(const std::string& label, const Answer& answer, const std::vector<std::string>& labelled_signals = {}) {
        attempts.push_back({&answers.emplace_back(answer), &snapshot,
                            &truths.emplace_back(workflow::Annotation{label, labelled_signals})});
    }
    [[nodiscard]] workflow::AnswerScores score() const {
        return score_answers(attempts, {"a", "b", "c", reads, writes}, workflow::Rules(KnowledgeFiles()));
    }

    workflow::Snapshot snapshot;
    std::deque<Answer> answers;
    std::deque<workflow::Annotation> truths;
    std::vector<workflow::Attempt> attempts;
};

TEST_F(AnswerScoring, AccuracyF1ConfusionAndCoverage) {
    add("a", {.predicted = "a", .total_tokens = 100});
    add("a", {.predicted = "a", .total_tokens = 300});
    add("a", {.predicted = "b"});
    add("b", {.predicted = "b"});
    add("b", {.predicted = "undetermined"});
    add("b", {.predicted = ""});
    const workflow::AnswerScores scores = score();
    EXPECT_EQ(scores.correct.value(), 3.0 / 6);
    EXPECT_EQ(scores.covered.value(), 5.0 / 6);
    EXPECT_EQ(scores.correct_of_covered.value(), 3.0 / 5);
    EXPECT_EQ(scores.mean_tokens, 200);
    ASSERT_EQ(scores.classes.size(), 2U);
    EXPECT_THAT(scores.classes[0].answered_as, ElementsAre(2, 1, 0));
    EXPECT_THAT(scores.classes[1].answered_as, ElementsAre(0, 1, 2));
    EXPECT_EQ(scores.classes[0].confusion.precision(), 1);
    EXPECT_EQ(scores.classes[0].confusion.recall(), 2.0 / 3);
    EXPECT_EQ(scores.classes[1].confusion.f1(), 0.4);
    EXPECT_DOUBLE_EQ(scores.macro_f1.value_or(0), (0.8 + 0.4) / 2);
}

TEST_F(AnswerScoring, AClassThatIsOnlyAnsweredCountsInMacroF1) {
    add("a", {.predicted = "a"});
    add("a", {.predicted = "c"});
    EXPECT_DOUBLE_EQ(score().macro_f1.value_or(0), (2.0 / 3 + 0) / 2);
}

TEST_F(AnswerScoring, WordsOfConfidenceGiveAccuraciesAndNoBrierScore) {
    add("a", {.predicted = "b", .confidence = "low"});
    add("a", {.predicted = "undetermined", .confidence = "low"});
    add("a", {.predicted = "a", .confidence = "high"});
    add("a", {.predicted = "b", .confidence = "high"});
    const workflow::AnswerScores scores = score();
    ASSERT_EQ(scores.calibration.size(), 2U);
    EXPECT_EQ(scores.calibration[0].name, "high");
    EXPECT_EQ(scores.calibration[0].correct.value(), 0.5);
    EXPECT_EQ(scores.calibration[1].correct.whole, 1U);
    EXPECT_FALSE(scores.brier_score);
}

TEST_F(AnswerScoring, ProbabilitiesGiveTheBrierScoreAndTheCalibrationError) {
    add("a", {.predicted = "a", .probability = 1.0});
    add("a", {.predicted = "b", .probability = 0.9});
    add("a", {.predicted = "a", .probability = 0.6});
    add("a", {.predicted = "b", .probability = 0.2});
    const workflow::AnswerScores scores = score();
    EXPECT_NEAR(scores.brier_score.value_or(0), (0 + 0.81 + 0.16 + 0.04) / 4, 1e-12);
    EXPECT_NEAR(scores.calibration_error.value_or(0), (2 * 0.45 + 0.4 + 0.2) / 4, 1e-12);
    EXPECT_EQ(scores.calibration.at(0).name, "0.9-1.0");
}

TEST_F(AnswerScoring, EachErrorGetsTheFirstFailureModeThatFits) {
    const std::vector<std::string> labelled{"iops: 500", "read_share: 0.9"};
    add("a", {.predicted = ""});
    add("a", {.predicted = "gremlins"});
    add("a", {.predicted = "undetermined"});
    add(writes, {.predicted = reads});
    add(reads, {.predicted = writes, .key_signals = {"locks: 3"}});
    add("a", {.predicted = "b", .key_signals = {"iops: 7", "locks: 3"}}, labelled);
    add("a", {.predicted = "b", .key_signals = {"iops: 7"}}, labelled);
    add("a", {.predicted = "b", .key_signals = {"iops: 500"}}, labelled);
    add("a", {.predicted = "b", .key_signals = {"cpu_util_pct: 20"}}, labelled);
    add("a", {.predicted = "a", .key_signals = {"locks: 3"}});
    const workflow::AnswerScores scores = score();
    ASSERT_EQ(scores.wrong.size(), workflow::failure_mode_names.size());
    for (std::size_t index = 0; index < scores.wrong.size(); ++index) {
        EXPECT_EQ(scores.wrong[index].mode, static_cast<FailureMode>(index)) << index;
    }
    EXPECT_THAT(scores.failure_modes, Each(1));
}

TEST_F(AnswerScoring, GroundingAndAgreementCountSignalsOverAllAnswers) {
    add("a", {.predicted = "a", .key_signals = {"io_metrics.iops: 500", "cpu_util_pct: 99", "locks: 3"}},
        {"iops: 500", "read_share: 0.9"});
    add("a", {.predicted = "a", .key_signals = {"iops: 500"}, .explanation = "90% are reads, 20% CPU, 7 locks."});
    const workflow::AnswerScores scores = score();
    EXPECT_EQ(scores.grounded_signals.value(), 2.0 / 4);
    EXPECT_EQ(scores.grounded_numbers.value(), 2.0 / 3);
    EXPECT_EQ(scores.agreement.precision(), 1.0 / 3);
    EXPECT_EQ(scores.agreement.recall(), 1.0 / 2);
}

TEST_F(AnswerScoring, WithoutAnswersNothingIsKnown) {
    EXPECT_FALSE(score().correct.value());
    EXPECT_FALSE(score().macro_f1);
    EXPECT_FALSE(score().mean_tokens);
}

TEST(SnapshotSubsets, GoByTheLastNumberOfTheIdOrElseThePosition) {
    EXPECT_EQ(workflow::number_of("run2_snap_050.b", 7), 50U);
    EXPECT_EQ(workflow::number_of("12", 7), 12U);
    EXPECT_EQ(workflow::number_of("merge", 7), 7U);
    const auto members = [](const char* text) {
        std::vector<std::uint64_t> numbers{1, 2, 3, 4};
        std::erase_if(numbers, [&](auto number) { return !workflow::subset_named(text).holds(number); });
        return numbers;
    };
    EXPECT_THAT(members("odd"), ElementsAre(1, 3));
    EXPECT_THAT(members("2-3"), ElementsAre(2, 3));
    EXPECT_THAT(members("3-"), ElementsAre(3, 4));
    EXPECT_THAT(members("2"), ElementsAre(2));
    for (const char* text : {"", "-", "5-1", "1-2-3", "first"}) {
        EXPECT_EQ(error_of([&] { workflow::subset_named(text); }).kind(), ErrorKind::usage) << text;
    }
}

TEST(RecordedAnswers, SurviveWritingAndLooseSpelling) {
    const Answer typed = workflow::read_answers(R"([{"id": 7, "predicted": " Data skew", "confidence": "80%",
        "key_signals": {"iops": 500, "shared": true}, "explanation": "a\n\"b\"", "total_tokens": "12"}])",
                                                "typed")[0];
    const Answer again = workflow::read_answers(answer_line(typed), "saved")[0];
    EXPECT_EQ(again.strategy, "recorded");
    EXPECT_EQ(again.id, "7");
    EXPECT_EQ(again.predicted, "data_skew");
    EXPECT_EQ(again.probability, 0.8);
    EXPECT_THAT(again.key_signals, ElementsAre("iops: 500", "shared: true"));
    EXPECT_EQ(again.explanation, "a\n\"b\"");
    EXPECT_EQ(again.total_tokens, 12);
}

TEST(RecordedAnswers, FaultsAreNamedWithTheirLine) {
    const std::string good = "{\"id\": 1, \"predicted\": null}\n\n";
    for (const auto& [line, cause] : {std::pair(R"({"id": 2})", "not an answer"),
                                      {R"({"id": 2, "predicted": "a", "confidence": 80})", "not a probability"},
                                      {R"({"format": 2})", "format version 2"},
                                      {R"({"id": 2, "pre)", "not valid JSON"}}) {
        const std::string text = good + line;
        EXPECT_THAT(error_of([&] { workflow::read_answers(text, "f"); }).what(),
                    AllOf(HasSubstr("f:3"), HasSubstr(cause)));
    }
    EXPECT_THAT(error_of([] { workflow::read_answers("\n", "f"); }).cause(), HasSubstr("no answer"));
}

} // namespace
} // namespace iosage::testing::answer_scores_test
