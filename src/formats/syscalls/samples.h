#pragma once

#include "formats/syscalls/trace_file.h"

namespace iosage::syscalls {

enum class SampleKind : std::uint8_t { dstat, nvidia };

constexpr SampleKind sample_kind_of(FileKind kind) {
    return kind == FileKind::nvidia || kind == FileKind::json_nvidia ? SampleKind::nvidia : SampleKind::dstat;
}

/// What a node or one of its GPUs did at one moment.
struct Sample {
    SampleKind kind = SampleKind::dstat;
    std::string node;
    Nanoseconds time = 0;
    /// Under the converted files' keys, without suffixes. NaN is missing.
    std::vector<std::pair<std::string, double>> values;
    /// dstat's first, which is the mean since the node was started.
    bool is_since_boot = false;

    [[nodiscard]] double value(std::string_view key) const;
};

using SampleSink = std::function<void(const Sample&)>;

/// All the keys that the usual options give.
std::span<const std::string_view> usual_keys(SampleKind kind);

PartReport read_samples(const TraceFile& file, const SampleSink& sink);

/// Each gets a sample with its kind and node.
void read_dstat(const TraceFile& file, Sample& sample, PartReport& report, const SampleSink& sink);
void read_nvidia(const TraceFile& file, Sample& sample, PartReport& report, const SampleSink& sink);

/// The cells of a line, without quotes and blanks. A spreadsheet's semicolons and decimal commas are undone.
std::vector<std::string> cells_of(std::string_view line);
/// Lower case, with an underscore for each run of other characters than letters and digits.
std::string key_of(std::string_view header);

/// The samples within a run, which their samplers outlast on both sides.
std::vector<ResourceUse> resource_use(const std::vector<TraceFile>& files, Nanoseconds origin, Nanoseconds runtime);

} // namespace iosage::syscalls
