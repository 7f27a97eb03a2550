#include "diagnose/report/diagnosis_stream.h"

#include "base/text.h"
#include "diagnose/report/diagnosis_report.h"
#include "render/table_writer.h"

namespace iosage::diagnose {
namespace {

using render::Cell;

void write_diagnosis_csv_header(std::string& out, const std::vector<detect::Card>& cards) {
    std::vector<Cell> names{"source",          "program",    "job_id",     "processes",
                            "runtime_seconds", "io_seconds", "bytes_read", "bytes_written"};
    for (const detect::Card& card : cards) {
        names.emplace_back(card.name);
    }
    names.insert(names.end(), {"findings", "top_finding", "top_files", "top_seconds", "top_max_speedup", "top_change",
                               "warnings", "verdict", "top_saving_seconds", "top_expected_speedup"});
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
    cells.insert(cells.end(), {warnings, name_of(diagnosis.verdict)});
    if (diagnosis.verdict == detect::Verdict::change && job.has_durations) {
        const detect::Finding& top = diagnosis.findings[0];
        cells.insert(cells.end(), {Cell(top.saving_seconds, 6), top.speedup ? Cell(top.speedup->expected, 3) : Cell()});
    } else {
        cells.resize(cells.size() + 2);
    }
    render::append_csv_row(out, cells);
}

} // namespace

DiagnosisStream::DiagnosisStream(OutputFile& out, render::Format format, render::TextStyle style, bool is_plural,
                                 const std::vector<detect::Card>& cards)
    : out_(out), format_(format), style_(style), is_plural_(is_plural) {
    if (format == render::Format::csv) {
        write_diagnosis_csv_header(opening_, cards);
    } else if (format == render::Format::json && is_plural) {
        opening_ = "[\n  ";
    }
}

std::string DiagnosisStream::render(const JobReport& report) const {
    std::string text;
    text.reserve(4096);
    if (format_ == render::Format::html) {
        text = render_html(report);
    } else if (format_ == render::Format::csv) {
        write_diagnosis_csv_row(text, report);
    } else if (format_ == render::Format::json || format_ == render::Format::jsonl) {
        const bool in_array = format_ == render::Format::json && is_plural_;
        JsonWriter json(text,
                        format_ == render::Format::json ? JsonWriter::Layout::indented : JsonWriter::Layout::one_line,
                        in_array ? 1 : 0);
        write_diagnosis_json(json, report);
        text += in_array ? "" : "\n";
    } else {
        text = render::as_text(diagnosis_document(report, is_plural_), format_, style_);
    }
    return text;
}

void DiagnosisStream::write(std::string_view rendered) {
    if (is_empty_) {
        out_.write(opening_);
    } else if (format_ == render::Format::json) {
        out_.write(",\n  ");
    } else if (format_ == render::Format::text || format_ == render::Format::markdown) {
        out_.write("\n\n");
    }
    is_empty_ = false;
    out_.write(rendered);
}

void DiagnosisStream::finish() {
    if (format_ == render::Format::json && is_plural_) {
        out_.write(is_empty_ ? "[]\n" : "\n]\n");
    }
    out_.commit();
}

} // namespace iosage::diagnose
