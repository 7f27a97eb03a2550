#pragma once

#include <string>

#include "base/json_writer.h"
#include "diagnose/diagnoser.h"
#include "render/document.h"

namespace iosage::diagnose {

/// The job in one line.
std::string headline(const detect::JobSummary& job);
void write_job_json(JsonWriter& json, const detect::JobSummary& job);

render::Document diagnosis_document(const JobReport& report, bool with_source);
/// Above the charts of its exploration, if the report has one.
std::string render_html(const JobReport& report);
void write_diagnosis_json(JsonWriter& json, const JobReport& report);
void write_diagnosis_csv_header(std::string& out, const std::vector<detect::Card>& cards);
void write_diagnosis_csv_row(std::string& out, const JobReport& report);

} // namespace iosage::diagnose
