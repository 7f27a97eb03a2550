#pragma once

#include <string>

#include "base/json_writer.h"
#include "diagnose/diagnoser.h"
#include "render/page.h"

namespace iosage::diagnose {

/// The job in one line.
std::string headline(const detect::JobSummary& job);
void write_job_json(JsonWriter& json, const detect::JobSummary& job);

void write_diagnosis_page(render::Prose& page, const JobReport& report, bool with_source);
void write_diagnosis_json(JsonWriter& json, const JobReport& report);
void write_diagnosis_csv_header(std::string& out, const std::vector<detect::Card>& cards);
void write_diagnosis_csv_row(std::string& out, const JobReport& report);

} // namespace iosage::diagnose
