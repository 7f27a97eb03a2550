#include "diagnose/report/diagnosis_stream.h"

#include "diagnose/report/diagnosis_report.h"

namespace iosage::diagnose {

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
