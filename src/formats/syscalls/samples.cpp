#include "formats/syscalls/samples.h"

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/csv_reader.h"
#include "base/text.h"
#include "formats/syscalls/flat_objects.h"

namespace iosage::syscalls {
namespace {

/// srun_dstat_HOST.log, where the host may hold dots and underscores.
std::string node_in_name(std::string_view path) {
    std::string_view name = base_name(path);
    for (const std::string_view extension : {".gz", ".bz2", ".json", ".log", ".csv", ".txt"}) {
        name.remove_suffix(name.ends_with(extension) ? extension.size() : 0);
    }
    for (const std::string_view start : {"dstat_", "nvidia_"}) {
        if (const std::size_t at = name.find(start); at != std::string::npos) {
            return std::string(name.substr(at + start.size()));
        }
    }
    return "";
}

void read_json(const TraceFile& file, Sample& sample, PartReport& report, const SampleSink& sink) {
    FlatObjects objects(file, report);
    sample.is_since_boot = sample.kind == SampleKind::dstat;
    while (const auto* members = objects.next()) {
        sample.time = -1;
        sample.values.clear();
        for (const auto& [key, value] : *members) {
            if (key == "timestamp") {
                sample.time = parse_time(value).value_or(-1);
            } else if (key == "node") {
                sample.node = value;
            } else if (key != "session_name" && key != "timestamp_ns") {
                sample.values.emplace_back(key_of(key), parse_real(value).value_or(NAN));
            }
        }
        is_plausible_time(sample.time) ? sink(sample) : objects.reject();
        sample.is_since_boot = false;
    }
}

} // namespace

double Sample::value(std::string_view key) const {
    const auto found =
        std::ranges::find(values, key, [](const auto& entry) -> std::string_view { return entry.first; });
    return found == values.end() ? NAN : found->second;
}

std::span<const std::string_view> usual_keys(SampleKind kind) {
    static constexpr auto dstat = std::to_array<std::string_view>(
        {"usr", "sys", "idl", "wai", "stl", "dsk_read", "dsk_writ", "io_read", "io_writ", "net_recv", "net_send",
         "used", "free", "buff", "cach", "paging_in", "paging_out", "ib_recv", "ib_send"});
    static constexpr auto nvidia =
        std::to_array<std::string_view>({"temperature_gpu", "utilization_gpu", "utilization_memory", "memory_total_mib",
                                         "memory_free_mib", "memory_used_mib"});
    return kind == SampleKind::dstat ? std::span<const std::string_view>(dstat) : nvidia;
}

std::vector<std::string> cells_of(std::string_view line) {
    const char separator = contains(line, ";") ? ';' : (contains(trim(line), "\t") ? '\t' : ',');
    CsvRow row;
    row.split(line, separator);
    // A spreadsheet pads every row to the longest.
    std::vector<std::string> cells(std::max<std::size_t>(row.filled_size(), 1));
    for (std::size_t column = 0; column < cells.size(); ++column) {
        std::ranges::replace(cells[column] = row[column], ',', '.');
    }
    return cells;
}

std::string key_of(std::string_view header) {
    std::string key;
    for (const char c : lower_case(header)) {
        if (is_letter(c) || is_digit(c)) {
            key += c;
        } else if (!key.empty() && !key.ends_with('_')) {
            key += '_';
        }
    }
    return key.ends_with('_') ? key.substr(0, key.size() - 1) : key;
}

PartReport read_samples(const TraceFile& file, const SampleSink& sink) {
    PartReport report;
    Sample sample{.kind = sample_kind_of(file.kind), .node = node_in_name(file.path)};
    const auto read =
        file.kind == FileKind::dstat ? read_dstat : (file.kind == FileKind::nvidia ? read_nvidia : read_json);
    read(file, sample, report, sink);
    return report;
}

} // namespace iosage::syscalls
