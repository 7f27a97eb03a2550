#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "formats/syscalls/samples.h"

namespace iosage::syscalls {
namespace {

/// Milliseconds or seconds since 1970 from a job script, or nvidia-smi's own local time.
Nanoseconds time_in(std::string_view cell, PartReport& report) {
    constexpr std::int64_t per_millisecond = 1'000'000;
    if (const auto count = parse_real(cell)) {
        const double milliseconds = *count < 1e11 ? *count * 1000 : *count;
        return milliseconds > 1e11 && milliseconds < 7e12 ? std::llround(milliseconds) * per_millisecond : -1;
    }
    const std::optional<Nanoseconds> shown = parse_time(cell);
    if (shown && report.warnings.empty()) {
        report.warnings.emplace_back(
            "nvidia-smi's times name no zone, so they are read as local; set TZ if the job's was another");
    }
    return shown ? from_local_time(*shown) : -1;
}

} // namespace

void read_nvidia(const TraceFile& file, Sample& sample, PartReport& report, const SampleSink& sink) {
    FileStream stream(file);
    LineReader lines(stream, file.path);
    std::vector<std::string> keys;
    std::size_t time_column = 0;
    while (const auto line = lines.next()) {
        std::vector<std::string> cells = cells_of(*line);
        const auto is_time = [](const std::string& cell) { return key_of(cell).starts_with("timestamp"); };
        if (const auto time = std::ranges::find_if(cells, is_time); time != cells.end()) {
            time_column = static_cast<std::size_t>(time - cells.begin());
            keys.clear();
            std::ranges::transform(cells, std::back_inserter(keys), key_of);
            continue;
        }
        if (trim(*line).empty() || keys.empty()) {
            continue;
        }
        sample.time = cells.size() == keys.size() ? time_in(cells[time_column], report) : -1;
        if (!is_plausible_time(sample.time)) {
            note_bad_line(report, file.path, lines.line_number(), *line);
            continue;
        }
        sample.values.clear();
        for (std::size_t column = 0; column < keys.size(); ++column) {
            // Without "nounits", each value has its unit after a blank.
            const std::string_view number = std::string_view(cells[column]).substr(0, cells[column].find(' '));
            if (column != time_column && !keys[column].empty()) {
                sample.values.emplace_back(keys[column], parse_real(number).value_or(NAN));
            }
        }
        sink(sample);
    }
}

} // namespace iosage::syscalls
