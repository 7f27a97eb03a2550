#include "train/report/reports.h"

#include <fmt/format.h>

#include "base/units.h"
#include "render/render.h"

namespace iosage::train {
namespace {

struct ScenarioCounts {
    std::size_t with_change = 0;
    std::size_t named = 0;
    std::size_t first = 0;
    std::size_t without_change = 0;
    std::size_t left_alone = 0;
};

ScenarioCounts count(const ConditionScore& score) {
    ScenarioCounts counts;
    for (const ScenarioResult& result : score.scenarios) {
        ++(result.wants_change ? counts.with_change : counts.without_change);
        counts.named += result.place ? 1U : 0U;
        (result.wants_change ? counts.first : counts.left_alone) += result.is_right() ? 1U : 0U;
    }
    return counts;
}

std::string out_of(std::size_t part, std::size_t whole) {
    return whole == 0 ? "-" : fmt::format("{} of {}", part, whole);
}

std::string describe(const ScenarioResult& result) {
    if (result.failed) {
        return "no answer";
    }
    if (!result.wants_change) {
        return result.changes == 0 ? "no change" : "CHANGED";
    }
    return result.place ? fmt::format("#{}", *result.place) : "MISSED";
}

void write_calls(render::Document& page, const AdviceScores& scores) {
    render::Table table{
        {"condition", "calls", "cached", "failed", "dropped", "doubtful", "tokens in", "tokens out", "cost"}, {}};
    const auto tokens = [](std::optional<std::int64_t> count) { return count ? format_count(*count) : "-"; };
    for (const ConditionScore& score : std::span(scores.conditions).subspan(1)) {
        table.rows.push_back({score.name, std::to_string(score.calls), std::to_string(score.cached_calls),
                              std::to_string(score.failures), std::to_string(score.dropped),
                              std::to_string(score.doubted), tokens(score.tokens.input), tokens(score.tokens.output),
                              score.tokens.cost_dollars ? fmt::format("${:.3f}", *score.tokens.cost_dollars) : "-"});
    }
    page.table(table);
    for (const ConditionScore& score : scores.conditions) {
        if (score.failures > 0) {
            page.paragraph(fmt::format("First failure of {}: {}.", score.name, score.first_failure));
        }
    }
}

void write_page(render::Document& page, const AdviceScores& scores) {
    const std::vector<ScenarioResult>& scenarios = scores.conditions[0].scenarios;
    page.title(fmt::format("Advice on {}{} and {} · detector {}{}", format_count(scores.runs, "labelled run"),
                           scores.is_out_of_fold ? " (out of fold)" : "", format_count(scenarios.size(), "scenario"),
                           scores.detector, scores.model.empty() ? "" : " · language model " + scores.model));
    render::Table summary{{"condition", "healthy runs changed", "names a true pattern", "helpful change named",
                           "ranked first", "rightly left alone"},
                          {}};
    render::Table detail{{"scenario"}, {}};
    for (const ScenarioResult& result : scenarios) {
        detail.rows.push_back({result.name});
    }
    for (const ConditionScore& score : scores.conditions) {
        const ScenarioCounts counts = count(score);
        summary.rows.push_back({score.name, out_of(score.healthy_changed, score.healthy_runs),
                                render::decimals(score.precision), out_of(counts.named, counts.with_change),
                                out_of(counts.first, counts.with_change),
                                out_of(counts.left_alone, counts.without_change)});
        detail.header.push_back(score.name);
        for (std::size_t index = 0; index < scenarios.size(); ++index) {
            detail.rows[index].push_back(describe(score.scenarios[index]));
        }
    }
    page.table(summary);
    if (scores.conditions.size() > 1) {
        write_calls(page, scores);
    }
    if (!scenarios.empty()) {
        page.table(detail);
    }
}

void write_condition(JsonWriter& json, const ConditionScore& score) {
    const ScenarioCounts counts = count(score);
    json.begin_object()
        .field("name", score.name)
        .field("healthy_runs", score.healthy_runs)
        .field("healthy_changed", score.healthy_changed);
    json.field("precision", score.precision).field("advised_runs", score.advised_runs);
    json.field("helpful_named", counts.named)
        .field("helpful_first", counts.first)
        .field("left_alone", counts.left_alone);
    json.field("calls", score.calls).field("cached_calls", score.cached_calls).field("failures", score.failures);
    json.field("dropped", score.dropped).field("doubtful", score.doubted).field("input_tokens", score.tokens.input);
    json.field("output_tokens", score.tokens.output)
        .field("cost_dollars", score.tokens.cost_dollars)
        .key("scenarios")
        .begin_array();
    for (const ScenarioResult& result : score.scenarios) {
        json.begin_object(JsonWriter::Layout::one_line)
            .field("name", result.name)
            .field("wants_change", result.wants_change);
        json.field("changes", result.changes).field("place", result.place).field("failed", result.failed);
        json.field("right", result.is_right()).end_object();
    }
    json.end_array().end_object();
}

void write_json(JsonWriter& json, const AdviceScores& scores) {
    json.begin_object()
        .field("schema_version", render::schema_version)
        .field("detector", scores.detector)
        .field("out_of_fold", scores.is_out_of_fold);
    json.field("llm_model", render::or_null(scores.model)).field("runs", scores.runs);
    json.key("conditions").begin_array();
    for (const ConditionScore& score : scores.conditions) {
        write_condition(json, score);
    }
    json.end_array().end_object();
}

} // namespace

std::string render_advice_scores(const AdviceScores& scores, render::Format format, render::TextStyle style) {
    return render::render(scores, format, style, write_page, write_json);
}

} // namespace iosage::train
