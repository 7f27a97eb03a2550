#include <algorithm>
#include <cmath>

#include "base/line_reader.h"
#include "base/text.h"
#include "formats/syscalls/samples.h"
#include "formats/syscalls/time_text.h"

namespace iosage::syscalls {
namespace {

/// Milliseconds since 1970 from a job script, or nvidia-smi's own local time.
Nanoseconds time_in(std::string_view cell, PartReport& report) {
    constexpr std::int64_t per_millisecond = 1'000'000;
    if (const auto count = parse_integer(cell)) {
        return *count > 0 && *count < INT64_MAX / per_millisecond ? *count * per_millisecond : -1;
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
    while (const auto line = lines.next()) {
        std::vector<std::string> cells = cells_of(*line);
        if (key_of(cells[0]).starts_with("timestamp")) {
            keys.clear();
            std::ranges::transform(cells, std::back_inserter(keys), key_of);
            continue;
        }
        if (trim(*line).empty() || keys.empty()) {
            continue;
        }
        sample.time = cells.size() == keys.size() ? time_in(cells[0], report) : -1;
        if (!is_plausible_time(sample.time)) {
            note_bad_line(report, file.path, lines.line_number(), *line);
            continue;
        }
        sample.values.clear();
        for (std::size_t column = 1; column < keys.size(); ++column) {
            // Without "nounits", each value has its unit after a blank.
            sample.values.emplace_back(
                keys[column],
                parse_real(std::string_view(cells[column]).substr(0, cells[column].find(' '))).value_or(NAN));
        }
        sink(sample);
    }
}

} // namespace iosage::syscalls
