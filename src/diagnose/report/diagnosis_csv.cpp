#include <fmt/format.h>

#include "base/csv.h"
#include "base/text.h"
#include "diagnose/report/diagnosis_report.h"

namespace iosage::diagnose {
namespace {

std::string cell(std::optional<double> value, int decimals) {
    return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

} // namespace

void write_diagnosis_csv_header(std::string& out, const std::vector<detect::Card>& cards) {
    std::vector<std::string> names{"source",          "program",    "job_id",     "processes",
                                   "runtime_seconds", "io_seconds", "bytes_read", "bytes_written"};
    for (const detect::Card& card : cards) {
        names.push_back(card.name);
    }
    names.insert(names.end(),
                 {"findings", "top_finding", "top_files", "top_seconds", "top_max_speedup", "top_change", "warnings"});
    append_csv_row(out, names);
}

void write_diagnosis_csv_row(std::string& out, const JobReport& report) {
    const detect::Diagnosis& diagnosis = report.diagnosis;
    const detect::JobSummary& job = diagnosis.job;
    std::vector<std::string> cells{job.source,
                                   job.program,
                                   job.id ? std::to_string(*job.id) : "",
                                   std::to_string(job.processes),
                                   cell(job.runtime_seconds, 6),
                                   cell(job.io_seconds, 6),
                                   cell(job.bytes_read, 0),
                                   cell(job.bytes_written, 0)};
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        cells.push_back(cell(pattern.probability, 4));
    }
    std::vector<std::string> ids;
    ids.reserve(diagnosis.findings.size());
    for (const detect::Finding& finding : diagnosis.findings) {
        ids.push_back(finding.id);
    }
    cells.push_back(join(ids, " "));
    if (!diagnosis.findings.empty() && diagnosis.findings[0].worth_changing) {
        const detect::Finding& top = diagnosis.findings[0];
        const std::vector<advise::Recommendation>& changes = report.advice.recommendations;
        cells.insert(cells.end(), {top.id, top.files.empty() ? "" : top.files[0].pattern,
                                   job.has_durations ? cell(top.seconds, 6) : "", cell(top.max_speedup, 3),
                                   changes.empty() ? "" : changes[0].summary});
    } else {
        cells.resize(cells.size() + 5);
    }
    cells.push_back(join(diagnosis.warnings, " | "));
    append_csv_row(out, cells);
}

} // namespace iosage::diagnose
