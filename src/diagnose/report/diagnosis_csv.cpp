#include "base/text.h"
#include "diagnose/report/diagnosis_report.h"
#include "render/table_writer.h"

namespace iosage::diagnose {

using render::Cell;

void write_diagnosis_csv_header(std::string& out, const std::vector<detect::Card>& cards) {
    std::vector<Cell> names{"source",          "program",    "job_id",     "processes",
                            "runtime_seconds", "io_seconds", "bytes_read", "bytes_written"};
    for (const detect::Card& card : cards) {
        names.emplace_back(card.name);
    }
    names.insert(names.end(),
                 {"findings", "top_finding", "top_files", "top_seconds", "top_max_speedup", "top_change", "warnings"});
    render::append_csv_row(out, names);
}

void write_diagnosis_csv_row(std::string& out, const JobReport& report) {
    const detect::Diagnosis& diagnosis = report.diagnosis;
    const detect::JobSummary& job = diagnosis.job;
    std::vector<Cell> cells{job.source,
                            job.program,
                            job.id,
                            job.processes,
                            Cell(job.runtime_seconds, 6),
                            Cell(job.io_seconds, 6),
                            Cell(job.bytes_read, 0),
                            Cell(job.bytes_written, 0)};
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        cells.emplace_back(pattern.probability, 4);
    }
    std::vector<std::string> ids;
    ids.reserve(diagnosis.findings.size());
    for (const detect::Finding& finding : diagnosis.findings) {
        ids.push_back(finding.id);
    }
    const std::string findings = join(ids, " ");
    const std::string warnings = join(diagnosis.warnings, " | ");
    cells.emplace_back(findings);
    if (!diagnosis.findings.empty() && diagnosis.findings[0].worth_changing) {
        const detect::Finding& top = diagnosis.findings[0];
        const std::vector<advise::Recommendation>& changes = report.advice.recommendations;
        cells.insert(cells.end(), {top.id, top.files.empty() ? Cell() : top.files[0].pattern,
                                   job.has_durations ? Cell(top.seconds, 6) : Cell(), Cell(top.max_speedup, 3),
                                   changes.empty() ? Cell() : changes[0].summary});
    } else {
        cells.resize(cells.size() + 5);
    }
    cells.emplace_back(warnings);
    render::append_csv_row(out, cells);
}

} // namespace iosage::diagnose
