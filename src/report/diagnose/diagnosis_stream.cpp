#include "report/diagnose/diagnosis_stream.h"

#include "report/diagnose/diagnosis_report.h"
#include "report/html/html_report.h"

namespace iosage {

DiagnosisStream::DiagnosisStream(OutputFile& out, Format format, TextStyle style, bool is_plural,
                                 const std::vector<Card>& cards)
    : out_(out), format_(format), style_(style), is_plural_(is_plural) {
    if (format == Format::csv) {
        write_diagnosis_csv_header(opening_, cards);
    } else if (format == Format::json && is_plural) {
        opening_ = "[\n  ";
    }
}

std::string DiagnosisStream::render(const JobReport& report) const {
    std::string text;
    text.reserve(4096);
    if (format_ == Format::html) {
        text = render_html(&report, *report.exploration);
    } else if (format_ == Format::csv) {
        write_diagnosis_csv_row(text, report);
    } else if (format_ == Format::json || format_ == Format::jsonl) {
        const bool in_array = format_ == Format::json && is_plural_;
        JsonWriter json(text, format_ == Format::json ? JsonWriter::Layout::indented : JsonWriter::Layout::one_line,
                        in_array ? 1 : 0);
        write_diagnosis_json(json, report);
        text += in_array ? "" : "\n";
    } else {
        Page page(text, format_, style_);
        write_diagnosis_page(page, report, is_plural_);
        text.erase(text.find_last_not_of('\n') + 2);
    }
    return text;
}

void DiagnosisStream::write(std::string_view rendered) {
    if (is_empty_) {
        out_.write(opening_);
    } else if (format_ == Format::json) {
        out_.write(",\n  ");
    } else if (format_ == Format::text || format_ == Format::markdown) {
        out_.write("\n\n");
    }
    is_empty_ = false;
    out_.write(rendered);
}

void DiagnosisStream::finish() {
    if (format_ == Format::json && is_plural_) {
        out_.write(is_empty_ ? "[]\n" : "\n]\n");
    }
    out_.commit();
}

} // namespace iosage
