#pragma once

#include "app/diagnoser.h"
#include "base/json_writer.h"
#include "report/page.h"

namespace iosage {

/// The changes that belong under a finding.
void write_advice_for(Prose& page, const JobReport& report, const Finding& finding);
/// What the language model was asked and what became of its answer, if one was wanted.
void write_consultation(Prose& page, const JobReport& report);

/// The fields of a diagnosis from "recommendations" on.
void write_advice_json(JsonWriter& json, const JobReport& report);

/// A prompt that was not sent: as JSON the request's body, and otherwise its texts.
std::string render_prompt(const Consultation& consultation, Format format);

} // namespace iosage
