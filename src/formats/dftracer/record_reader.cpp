#include "formats/dftracer/record_reader.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "base/text_stream.h"
#include "base/unicode.h"

namespace iosage::dftracer {

std::string_view skip_framing(std::string_view text) {
    constexpr std::string_view framing = " \t\r,[]";
    for (text = without_mark(text); !text.empty() && framing.find(text.front()) != std::string_view::npos;) {
        text = without_mark(text.substr(1));
    }
    return text;
}

const Record* RecordReader::next() {
    while (!rest_.empty() || !(rest_ = lines_.next()).empty()) {
        if (rest_.front() != '{' && rest_.front() != '\n') {
            rest_ = skip_framing(rest_);
        }
        if (rest_.front() == '\n') {
            rest_.remove_prefix(1);
            ++line_number_;
            continue;
        }
        from_record_ = rest_;
        if (const char* end = scan_record(rest_.data(), record_)) {
            rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
            return &record_;
        }
        reject();
        report_.is_cut_short = lines_.ended_within_line() && rest_.front() == '{';
        rest_.remove_prefix(rest_.find('\n'));
    }
    return nullptr;
}

void RecordReader::reject() {
    constexpr std::size_t shown_bytes = 60;
    if (std::exchange(last_bad_line_, line_number_) != line_number_ && report_.bad_lines++ == 0) {
        const std::string_view start = from_record_.substr(0, shown_bytes);
        report_.first_bad_line =
            fmt::format("{}:{}: {}", report_.name, line_number_, printable(trim(start.substr(0, start.find('\n')))));
    }
}

PartReport RecordReader::report() const {
    PartReport report = report_;
    if (const std::optional<Error>& error = damage()) {
        if (error->kind() == ErrorKind::truncated) {
            report.is_cut_short = true;
        } else {
            report.warnings.push_back(
                fmt::format("{}; nothing from line {} on was read: {}", error->what(), line_number_, error->help()));
        }
    }
    return report;
}

} // namespace iosage::dftracer
