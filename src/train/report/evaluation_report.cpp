#include "train/report/reports.h"

#include <fmt/format.h>

#include "base/units.h"
#include "render/render.h"

namespace iosage::train {
namespace {

constexpr std::size_t most_listed_mistakes = 12;

std::string flagged(const Evaluation& result) {
    return fmt::format("{:g} of {}", result.healthy_flagged, result.healthy_runs);
}

render::Table score_table(const std::string& subject, const std::vector<PatternScore>& scores) {
    render::Table table{{subject, "true labels", "precision", "recall", "F1"}, {}};
    for (const auto& [name, confusion] : scores) {
        table.rows.push_back({name, format_count(confusion.hits + confusion.misses),
                              render::decimals(confusion.precision()), render::decimals(confusion.recall()),
                              render::decimals(confusion.f1())});
    }
    return table;
}

std::string_view describe(std::optional<SplitKind> split) {
    constexpr std::array<std::string_view, 4> descriptions{
        "the data's test split", "test runs of unseen groups and jobs", "out of fold, split by group",
        "each family left out in turn"};
    return split ? descriptions[static_cast<std::size_t>(*split)] : "as it is, without training";
}

void write_result(render::Document& page, const Evaluation& result) {
    page.gap();
    page.paragraph(fmt::format("micro-F1 {}{} over {} labels at threshold {}", render::decimals(result.micro_f1),
                               result.micro_f1_deviation ? fmt::format(" ± {:.3f}", *result.micro_f1_deviation) : "",
                               result.label_count, result.threshold));
    page.paragraph(
        fmt::format("micro-F1 {} as a gate at {}, with \"healthy\" as a label that holds when no pattern does",
                    render::decimals(result.gate_micro_f1), detect::default_threshold));
    page.paragraph("healthy runs flagged: " + flagged(result));
    page.table(score_table("pattern", result.by_pattern));
    if (result.by_family.size() > 1) {
        page.table(score_table("family", result.by_family));
    }
    if (!result.mistakes.empty() && result.mistakes.size() <= most_listed_mistakes) {
        render::Table table{
            {result.seeds > 1 ? "wrong with the first seed" : "wrong", "pattern", "mistake", "probability"}, {}, 3};
        for (const Mistake& mistake : result.mistakes) {
            table.rows.push_back({mistake.run, mistake.pattern, mistake.is_false_alarm ? "false alarm" : "missed",
                                  render::decimals(mistake.probability)});
        }
        page.table(table);
    }
}

render::Table sweep_table(const std::vector<Evaluation>& results) {
    render::Table table{{}, {}, 0};
    for (const auto& [name, value] : results[0].settings) {
        table.header.push_back(name);
    }
    table.header.insert(table.header.end(), {"threshold", "micro-F1", "precision", "recall", "healthy flagged"});
    for (const Evaluation& result : results) {
        std::vector<std::string>& row = table.rows.emplace_back();
        for (const auto& [name, value] : result.settings) {
            row.push_back(value);
        }
        row.insert(row.end(), {fmt::format("{}", result.threshold), render::decimals(result.micro_f1),
                               render::decimals(result.patterns_only.precision()),
                               render::decimals(result.patterns_only.recall()), flagged(result)});
    }
    return table;
}

void write_scores(JsonWriter& json, const std::vector<PatternScore>& scores) {
    json.begin_object();
    for (const auto& [name, confusion] : scores) {
        json.key(name).begin_object(JsonWriter::Layout::one_line).field("support", confusion.hits + confusion.misses);
        json.field("precision", confusion.precision())
            .field("recall", confusion.recall())
            .field("f1", confusion.f1())
            .end_object();
    }
    json.end_object();
}

void write_fields(JsonWriter& json, const Evaluation& result) {
    json.key("settings").begin_object(JsonWriter::Layout::one_line);
    for (const auto& [name, value] : result.settings) {
        json.field(name, value);
    }
    json.end_object().field("threshold", result.threshold).field("runs", result.runs).field("seeds", result.seeds);
    json.field("labels", result.label_count)
        .field("micro_f1", result.micro_f1)
        .field("micro_f1_deviation", result.micro_f1_deviation);
    json.field("gate_micro_f1", result.gate_micro_f1);
    json.field("healthy_runs", result.healthy_runs).field("healthy_flagged", result.healthy_flagged).key("patterns");
    write_scores(json, result.by_pattern);
    json.key("families");
    write_scores(json, result.by_family);
    json.key("mistakes").begin_array();
    for (const Mistake& mistake : result.mistakes) {
        json.begin_object(JsonWriter::Layout::one_line).field("run", mistake.run).field("pattern", mistake.pattern);
        json.field("false_alarm", mistake.is_false_alarm).field("probability", mistake.probability).end_object();
    }
    json.end_array();
}

void write_report(JsonWriter& json, const EvaluationReport& report) {
    json.begin_object().field("schema_version", render::schema_version).field("detector", report.detector);
    json.field("split", report.split ? std::optional(name_of(*report.split)) : std::nullopt);
    if (report.results.size() == 1) {
        write_fields(json, report.results[0]);
    } else {
        json.key("sweep").begin_array();
        for (const Evaluation& result : report.results) {
            write_fields(json.begin_object(), result);
            json.end_object();
        }
        json.end_array();
    }
    json.field("warnings", report.notes).end_object();
}

void write_page(render::Document& page, const EvaluationReport& report) {
    const Evaluation& first = report.results.at(0);
    page.title(fmt::format("{} · {} · {}{}", report.detector, format_count(first.runs, "run"), describe(report.split),
                           first.seeds > 1 ? fmt::format(" · mean of {} seeds", first.seeds) : ""));
    if (report.results.size() == 1) {
        write_result(page, first);
    } else {
        page.table(sweep_table(report.results));
    }
    page.notes(report.notes);
}

} // namespace

std::string render_evaluation(const EvaluationReport& report, render::Format format, render::TextStyle style) {
    return render::render(report, format, style, write_page, write_report);
}

} // namespace iosage::train
