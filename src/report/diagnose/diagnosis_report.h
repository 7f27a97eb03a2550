#pragma once

#include <string>

#include "app/diagnose/diagnoser.h"
#include "base/json_writer.h"
#include "report/page.h"

namespace iosage {

/// The job in one line.
std::string headline(const JobSummary& job);
void write_job_json(JsonWriter& json, const JobSummary& job);

void write_diagnosis_page(Prose& page, const JobReport& report, bool with_source);
void write_diagnosis_json(JsonWriter& json, const JobReport& report);
void write_diagnosis_csv_header(std::string& out, const std::vector<Card>& cards);
void write_diagnosis_csv_row(std::string& out, const JobReport& report);

} // namespace iosage
