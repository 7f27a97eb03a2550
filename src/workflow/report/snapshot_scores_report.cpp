#include <fmt/format.h>

#include <cmath>

#include "base/units.h"
#include "workflow/report/snapshot_scores_report.h"

namespace iosage::workflow {
namespace {

struct Entry {
    std::string name;
    const AnswerScores* scores;
};

std::string percent_cell(const Share& share) {
    const std::optional<double> value = share.value();
    return value ? fmt::format("{:.1f}%", 100 * *value) : "-";
}

std::string part_cell(const Share& share) {
    return share.whole == 0 ? "-" : fmt::format("{} of {}", format_count(share.part), format_count(share.whole));
}

std::string count_cell(std::size_t count) {
    return count == 0 ? "." : std::to_string(count);
}

void write_summary(render::Document& page, const std::vector<Entry>& entries) {
    render::Table table{
        {"strategy", "correct", "accuracy", "macro F1", "coverage", "accuracy if covered", "tokens each"}, {}};
    for (const auto& [name, scores] : entries) {
        table.rows.push_back({name, part_cell(scores->correct), percent_cell(scores->correct),
                              render::decimals(scores->macro_f1), percent_cell(scores->covered),
                              percent_cell(scores->correct_of_covered),
                              scores->mean_tokens ? format_count(std::round(scores->mean_tokens.value_or(0))) : "-"});
    }
    page.table(table);
}

void write_evidence(render::Document& page, const std::vector<Entry>& entries) {
    page.heading("Evidence", "precision and recall: of the labelled fields");
    render::Table table{{"strategy", "grounded signals", "grounded numbers", "precision", "recall"}, {}};
    for (const auto& [name, scores] : entries) {
        table.rows.push_back({name, part_cell(scores->grounded_signals), part_cell(scores->grounded_numbers),
                              render::decimals(scores->agreement.precision()),
                              render::decimals(scores->agreement.recall())});
    }
    page.table(table);
}

void write_calibration(render::Document& page, const std::vector<Entry>& entries) {
    render::Table levels{{"strategy", "stated confidence", "correct", "accuracy"}, {}, 2};
    render::Table errors{{"strategy", "Brier score", "expected calibration error"}, {}};
    for (const auto& [name, scores] : entries) {
        for (const ConfidenceLevel& level : scores->calibration) {
            levels.rows.push_back({name, level.name, part_cell(level.correct), percent_cell(level.correct)});
        }
        if (scores->brier_score) {
            errors.rows.push_back(
                {name, render::decimals(scores->brier_score), render::decimals(scores->calibration_error)});
        }
    }
    if (!levels.rows.empty()) {
        page.heading("Calibration");
        page.table(levels);
    }
    if (!errors.rows.empty()) {
        page.table(errors);
    }
}

void write_failure_modes(render::Document& page, const std::vector<Entry>& entries) {
    render::Table table{{"strategy"}, {}};
    for (const Entry& entry : entries) {
        table.rows.push_back({entry.name});
    }
    for (std::size_t mode = 0; mode < failure_mode_names.size(); ++mode) {
        if (std::ranges::any_of(entries, [&](const Entry& entry) { return entry.scores->failure_modes[mode] > 0; })) {
            table.header.emplace_back(failure_mode_names[mode]);
            for (std::size_t row = 0; row < entries.size(); ++row) {
                table.rows[row].push_back(count_cell(entries[row].scores->failure_modes[mode]));
            }
        }
    }
    if (table.header.size() > 1) {
        page.heading("Failure modes", "--format json lists each wrong answer");
        page.table(table);
    }
}

void write_classes(render::Document& page, const Entry& entry) {
    page.heading("Classes by " + entry.name, "a column for each answer");
    render::Table table{{"#", "label"}, {}, 2};
    for (const ClassScore& one : entry.scores->classes) {
        const std::string number = std::to_string(table.rows.size() + 1);
        table.header.push_back(number);
        std::vector<std::string>& row = table.rows.emplace_back(std::vector{number, one.name});
        std::ranges::transform(one.answered_as, std::back_inserter(row), count_cell);
        row.insert(row.end(), {render::decimals(one.confusion.precision()), render::decimals(one.confusion.recall()),
                               render::decimals(one.confusion.f1())});
    }
    table.header.insert(table.header.end(), {"none", "precision", "recall", "F1"});
    page.table(table);
}

void write_notes(render::Document& page, const SnapshotEvaluation& evaluation) {
    page.item(fmt::format("most_frequent always answers {}", evaluation.most_frequent_class));
    if (!evaluation.doubtful.empty()) {
        page.item(fmt::format("{} whose figures fit a sibling class and not the label: {}",
                              format_count(evaluation.doubtful.size(), "snapshot"),
                              evaluation.skips_doubtful ? "left out" : "scored, unless you add --skip-doubtful"));
    }
    for (const std::string& note : evaluation.notes) {
        page.item(note);
    }
    page.gap();
}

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

void write_snapshot_scores_page(render::Document& page, const SnapshotEvaluation& evaluation) {
    page.title(fmt::format("{}{}{}{}", format_count(evaluation.snapshots, "labelled snapshot"),
                           evaluation.snapshots == evaluation.read ? "" : fmt::format(" of {}", evaluation.read),
                           evaluation.without_optional ? " · without optional figures" : "",
                           evaluation.model.empty() ? "" : " · language model " + evaluation.model));
    std::vector<Entry> entries;
    std::vector<Entry> detailed;
    for (const StrategyScores& strategy : evaluation.strategies) {
        const bool is_taken = std::ranges::find(entries, strategy.name, &Entry::name) != entries.end();
        entries.push_back({is_taken ? strategy.name + " (recorded)" : strategy.name, &strategy.scores});
        if (strategy.source != StrategyScores::Source::baseline && strategy.scores.correct.whole > 0) {
            detailed.push_back(entries.back());
        }
    }
    write_summary(page, entries);
    write_notes(page, evaluation);
    write_evidence(page, detailed);
    write_calibration(page, detailed);
    write_failure_modes(page, detailed);
    for (const Entry& entry : detailed) {
        write_classes(page, entry);
    }
}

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
