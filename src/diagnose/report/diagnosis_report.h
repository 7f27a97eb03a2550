#pragma once

#include <string>
#include <vector>

#include "base/json_writer.h"
#include "detect/budget/budget_report.h"
#include "detect/card.h"
#include "detect/model.h"
#include "diagnose/diagnoser.h"
#include "render/document.h"
#include "render/format.h"

namespace iosage::diagnose {

/// The job in one line.
std::string headline(const detect::JobSummary& job);
void write_job_json(JsonWriter& json, const detect::JobSummary& job);

render::Document diagnosis_document(const JobReport& report, bool with_source);
/// Above the charts of its exploration, if the report has one.
std::string render_html(const JobReport& report);
void write_diagnosis_json(JsonWriter& json, const JobReport& report);

/// Only a page shows them.
void write_pictures(render::Document& page, const Pictures& pictures);

/// The changes that belong under a cause, with those for its symptoms.
void write_advice_for(render::Document& page, const JobReport& report, const detect::Finding& finding);
/// The lines that a change edits, and the settings to place by hand.
void write_places(render::Document& page, const advise::Recommendation& entry);
/// What the language model was asked and what became of its answer, if one was wanted.
void write_llm_advice(render::Document& page, const JobReport& report);

void write_recommendation_json(JsonWriter& json, const advise::Recommendation& entry, bool has_durations = true);
/// The fields of a diagnosis from "recommendations" on.
void write_advice_json(JsonWriter& json, const JobReport& report);

/// A prompt that was not sent: as JSON the request's body, and otherwise its texts.
std::string render_prompt(const advise::LlmAdvice& llm_advice, render::Format format);

/// Cards with the medians of the model's training runs, as text, Markdown or JSON.
std::string render_cards(const std::vector<detect::Card>& cards, const detect::DetectorModel& model,
                         render::Format format, render::TextStyle style);

} // namespace iosage::diagnose
