#pragma once

#include "base/json_writer.h"
#include "diagnose/diagnoser.h"
#include "render/document.h"

namespace iosage::diagnose {

/// The changes that belong under a finding.
void write_advice_for(render::Document& page, const JobReport& report, const detect::Finding& finding);
/// The lines that a change edits, and the settings to place by hand.
void write_places(render::Document& page, const advise::Recommendation& entry);
/// What the language model was asked and what became of its answer, if one was wanted.
void write_llm_advice(render::Document& page, const JobReport& report);

void write_recommendation_json(JsonWriter& json, const advise::Recommendation& entry);
/// The fields of a diagnosis from "recommendations" on.
void write_advice_json(JsonWriter& json, const JobReport& report);

/// A prompt that was not sent: as JSON the request's body, and otherwise its texts.
std::string render_prompt(const advise::LlmAdvice& llm_advice, render::Format format);

} // namespace iosage::diagnose
