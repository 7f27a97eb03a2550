#pragma once

#include "app/diagnose/diagnoser.h"
#include "base/json_writer.h"
#include "report/page.h"

namespace iosage {

/// The changes that belong under a finding.
void write_advice_for(Prose& page, const JobReport& report, const Finding& finding);
/// The lines that a change edits, and the settings to place by hand.
void write_places(Prose& page, const Recommendation& entry);
/// What the language model was asked and what became of its answer, if one was wanted.
void write_consultation(Prose& page, const JobReport& report);

void write_recommendation_json(JsonWriter& json, const Recommendation& entry);
/// The fields of a diagnosis from "recommendations" on.
void write_advice_json(JsonWriter& json, const JobReport& report);

/// A prompt that was not sent: as JSON the request's body, and otherwise its texts.
std::string render_prompt(const Consultation& consultation, Format format);

} // namespace iosage
