#include "workflow/report/snapshot_scores_report.h"

namespace iosage::workflow {
namespace {

constexpr JsonWriter::Layout on_one_line = JsonWriter::Layout::one_line;

void write_classes(JsonWriter& json, const AnswerScores& scores) {
    json.key("classes").begin_array();
    for (const ClassScore& one : scores.classes) {
        json.begin_object(on_one_line).field("name", one.name).field("precision", one.confusion.precision());
        json.field("recall", one.confusion.recall()).field("f1", one.confusion.f1());
        json.key("answered_as").begin_object();
        for (std::size_t column = 0; column < scores.classes.size(); ++column) {
            if (one.answered_as[column] > 0) {
                json.field(scores.classes[column].name, one.answered_as[column]);
            }
        }
        json.end_object().field("no_class", one.answered_as.back()).end_object();
    }
    json.end_array();
}

void write_calibration(JsonWriter& json, const AnswerScores& scores) {
    json.key("calibration").begin_array();
    for (const ConfidenceLevel& level : scores.calibration) {
        json.begin_object(on_one_line).field("confidence", level.name).field("answers", level.correct.whole);
        json.field("correct", level.correct.part).end_object();
    }
    json.end_array().field("brier_score", scores.brier_score);
    json.field("expected_calibration_error", scores.calibration_error);
}

void write_failures(JsonWriter& json, const AnswerScores& scores) {
    json.key("failure_modes").begin_object(on_one_line);
    for (std::size_t mode = 0; mode < scores.failure_modes.size(); ++mode) {
        json.field(failure_mode_names[mode], scores.failure_modes[mode]);
    }
    json.end_object().key("wrong").begin_array();
    for (const WrongAnswer& wrong : scores.wrong) {
        json.begin_object(on_one_line).field("id", wrong.id).field("label", wrong.label);
        json.field("predicted", render::or_null(wrong.predicted));
        json.field("failure_mode", failure_mode_names[static_cast<std::size_t>(wrong.mode)]).end_object();
    }
    json.end_array();
}

void write_strategy(JsonWriter& json, const StrategyScores& strategy) {
    constexpr std::array<std::string_view, 4> sources{"rules", "baseline", "model", "recorded"};
    const AnswerScores& scores = strategy.scores;
    json.begin_object()
        .field("name", strategy.name)
        .field("source", sources[static_cast<std::size_t>(strategy.source)]);
    json.field("answers", scores.correct.whole).field("failed_calls", strategy.failed_calls);
    json.field("correct", scores.correct.part).field("accuracy", scores.correct.value());
    json.field("macro_f1", scores.macro_f1).field("coverage", scores.covered.value());
    json.field("covered_accuracy", scores.correct_of_covered.value()).field("mean_tokens", scores.mean_tokens);
    json.key("grounding").begin_object(on_one_line);
    json.field("signals", scores.grounded_signals.whole).field("grounded_signals", scores.grounded_signals.part);
    json.field("numbers", scores.grounded_numbers.whole).field("grounded_numbers", scores.grounded_numbers.part);
    json.end_object().key("agreement").begin_object(on_one_line);
    json.field("precision", scores.agreement.precision()).field("recall", scores.agreement.recall()).end_object();
    write_calibration(json, scores);
    write_classes(json, scores);
    write_failures(json, scores);
    json.end_object();
}

} // namespace

void write_snapshot_scores_json(JsonWriter& json, const SnapshotEvaluation& evaluation) {
    json.begin_object().field("schema_version", render::schema_version).field("snapshots", evaluation.snapshots);
    json.field("doubtful_labels", evaluation.doubtful).field("skip_doubtful", evaluation.skips_doubtful);
    json.field("without_optional", evaluation.without_optional);
    json.field("most_frequent_class", evaluation.most_frequent_class)
        .field("llm_model", render::or_null(evaluation.model));
    json.key("strategies").begin_array();
    for (const StrategyScores& strategy : evaluation.strategies) {
        write_strategy(json, strategy);
    }
    json.end_array().field("warnings", evaluation.notes).end_object();
}

} // namespace iosage::workflow
