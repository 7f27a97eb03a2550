#include "explore/aggregate/aggregate_file.h"

#include <libdeflate.h>

#include "explore/aggregate/archive.h"

namespace iosage::explore {

template <> struct archive::Fields<ResourceUse> {
    static auto of(auto& use) { return std::tie(use.name, use.unit, use.mean, use.most); }
};
template <> struct archive::Fields<Aggregate> {
    static auto of(auto& value) {
        return std::tie(value.source, value.format, value.program, value.runtime_seconds, value.events, value.processes,
                        value.knows_order, value.knows_metadata, value.knows_durations, value.names, value.cells,
                        value.bin_width, value.fine_cells, value.fine_width, value.timeline.bin_seconds,
                        value.timeline.bins, value.timeline.has_seconds, value.timeline.processes,
                        value.timeline.process_bins, value.overlap, value.targets, value.resources, value.warnings);
    }
};

namespace {

using archive::Reader;
using archive::Writer;

std::uint32_t checksum_of(std::string_view bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

} // namespace

std::string aggregate_to_bytes(const Aggregate& aggregate) {
    Writer writer;
    writer(aggregate_file_version, aggregate);
    writer(checksum_of(writer.bytes));
    return std::move(writer.bytes);
}

std::optional<Aggregate> aggregate_from_bytes(std::string_view bytes) {
    std::uint32_t version = 0;
    std::uint32_t checksum = 0;
    const std::string_view content = bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof checksum));
    Reader{bytes.substr(content.size())}(checksum);
    Reader reader{content};
    reader(version);
    if (version != aggregate_file_version || checksum != checksum_of(content)) {
        return std::nullopt;
    }
    Aggregate aggregate;
    reader(aggregate);
    return reader.is_sound ? std::optional(std::move(aggregate)) : std::nullopt;
}

} // namespace iosage::explore
