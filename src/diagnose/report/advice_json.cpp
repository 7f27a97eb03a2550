#include <array>

#include "diagnose/report/diagnosis_report.h"
#include "render/render.h"

namespace iosage::diagnose {
namespace {

using Layout = JsonWriter::Layout;

void write_edit(JsonWriter& json, const advise::Edit& edit) {
    json.begin_object().field("file", edit.file).field("line", edit.lines[0].line).field("key", edit.key);
    json.field("old", edit.old_value).field("new", edit.new_value).key("lines").begin_array();
    for (const jobfiles::LineChange& change : edit.lines) {
        json.begin_object(Layout::one_line).field("line", change.line);
        json.field("old", change.old_lines).field("new", change.new_lines).end_object();
    }
    json.end_array().end_object();
}

void write_llm_advice(JsonWriter& json, const advise::LlmAdvice& llm_advice) {
    constexpr std::array<std::string_view, 4> outcomes{"answered", "not_asked", "failed", "not_asked"};
    json.begin_object().field("outcome", outcomes[static_cast<std::size_t>(llm_advice.outcome)]);
    json.field("provider", render::or_null(llm_advice.provider)).field("model", render::or_null(llm_advice.model));
    json.field("error", render::or_null(llm_advice.cause)).field("cached", llm_advice.from_cache);
    json.field("input_tokens", llm_advice.tokens.input).field("output_tokens", llm_advice.tokens.output);
    json.field("cost_dollars", llm_advice.tokens.cost_dollars).key("dropped").begin_array();
    for (const advise::LeftOut& entry : llm_advice.dropped) {
        json.begin_object(Layout::one_line).field("summary", entry.summary).field("reason", entry.reason).end_object();
    }
    json.end_array().field("notes", llm_advice.notes).end_object();
}

} // namespace

void write_recommendation_json(JsonWriter& json, const advise::Recommendation& entry, bool has_durations) {
    const bool from_llm = entry.source == advise::AdviceSource::model;
    json.begin_object()
        .field("finding", entry.finding)
        .field("also_for", entry.also_for)
        .field("summary", entry.summary);
    json.field("class", advise::letter_of(entry.change_class)).field("hazard", render::or_null(entry.hazard));
    json.field("source", from_llm ? "model" : "knowledge").field("remedy", render::or_null(entry.remedy));
    json.field("seconds", has_durations ? std::optional(entry.seconds) : std::nullopt);
    json.field("alternative", entry.is_alternative).key("edits").begin_array();
    for (const advise::Edit& edit : entry.edits) {
        write_edit(json, edit);
    }
    json.end_array().key("suggestion");
    if (entry.suggestion) {
        json.begin_object().field("reason", entry.suggestion->reason).key("edits").begin_array();
        for (const advise::Edit& edit : entry.suggestion->edits) {
            write_edit(json, edit);
        }
        json.end_array().end_object();
    } else {
        json.null();
    }
    json.key("settings").begin_array();
    for (const advise::LooseSetting& setting : entry.settings) {
        json.begin_object(Layout::one_line).field("key", setting.key).field("value", setting.value);
        json.field("text", setting.text).field("where", render::or_null(entry.where)).end_object();
    }
    json.end_array()
        .field("reason", render::or_null(from_llm ? entry.effect : ""))
        .field("effect", render::or_null(from_llm ? "" : entry.effect));
    json.field("needs", render::or_null(entry.needs))
        .field("not_when", render::or_null(entry.not_when))
        .field("confirm", render::or_null(entry.confirm));
    json.field("cautions", entry.cautions).field("doubts", entry.doubts).end_object();
}

void write_advice_json(JsonWriter& json, const JobReport& report) {
    json.key("recommendations").begin_array();
    for (const advise::Recommendation& entry : report.advice.recommendations) {
        write_recommendation_json(json, entry, report.diagnosis.job.has_durations);
    }
    json.end_array().key("already_set").begin_array();
    for (const advise::AlreadySet& entry : report.advice.already_set) {
        json.begin_object(Layout::one_line).field("finding", entry.finding).field("remedy", entry.remedy);
        json.field("file", entry.file).field("line", entry.line).field("setting", entry.setting).end_object();
    }
    json.end_array().field("job_folder", render::or_null(report.job_folder)).key("llm");
    if (report.llm_advice) {
        write_llm_advice(json, *report.llm_advice);
    } else {
        json.null();
    }
}

std::string render_prompt(const advise::LlmAdvice& llm_advice, render::Format format) {
    const llm::ChatRequest& request = llm_advice.request;
    if (format != render::Format::json && format != render::Format::jsonl) {
        return "=== system ===\n" + request.system + "\n=== user ===\n" + request.user +
               "\n=== schema of the reply ===\n" + request.json_schema;
    }
    std::string body = llm_advice.body;
    if (body.empty()) {
        JsonWriter(body, Layout::one_line)
            .begin_object()
            .field("system", request.system)
            .field("user", request.user)
            .end_object();
    }
    return body + '\n';
}

} // namespace iosage::diagnose
