#include "formats/darshan/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/darshan/byte_cursor.h"

namespace iosage::darshan {
namespace {

constexpr std::uint64_t magic = 6567223;
constexpr std::size_t version_bytes = 8;
constexpr std::size_t short_header_bytes = 360;
constexpr std::size_t long_header_bytes = 1328;

struct Slot {
    std::string_view name;
    std::optional<Module> module;
    /// The first format with this slot. Later slots moved up by one when it was inserted.
    std::string_view since;
};

constexpr std::array<Slot, 18> slots{{
    {"NULL", std::nullopt, "3.00"},
    {"POSIX", Module::posix, "3.00"},
    {"MPI-IO", Module::mpiio, "3.00"},
    {"H5F", Module::h5f, "3.00"},
    {"H5D", Module::h5d, "3.20"},
    {"PNETCDF_FILE", Module::pnetcdf_file, "3.00"},
    {"PNETCDF_VAR", Module::pnetcdf_var, "3.41"},
    {"BG/Q", std::nullopt, "3.00"},
    {"LUSTRE", Module::lustre, "3.00"},
    {"STDIO", Module::stdio, "3.00"},
    {"DXT_POSIX", Module::dxt_posix, "3.00"},
    {"DXT_MPIIO", Module::dxt_mpiio, "3.00"},
    {"MDHIM", std::nullopt, "3.00"},
    {"APXC", std::nullopt, "3.20"},
    {"APMPI", std::nullopt, "3.20"},
    {"HEATMAP", Module::heatmap, "3.20"},
    {"DFS", Module::dfs, "3.41"},
    {"DAOS", Module::daos, "3.41"},
}};

Slot slot_in_format(std::size_t number, std::string_view format) {
    for (const Slot& slot : slots) {
        if (slot.since <= format && number-- == 0) {
            return slot;
        }
    }
    return {};
}

Error truncated(const InputFile& file, std::string_view part, std::uint64_t end) {
    return {ErrorKind::truncated, file.name(),
            fmt::format("truncated: the {} should end at byte {}, but the file has {} bytes", part, end, file.size()),
            "copy the log again; if the original is as short, the job ran out of disk space or was killed"};
}

void check_format(const InputFile& file, std::string_view format) {
    constexpr std::array known{"3.00", "3.10", "3.20", "3.21", "3.41"};
    if (std::ranges::find(known, format) == known.end()) {
        throw Error(ErrorKind::unsupported, file.name(),
                    fmt::format("Darshan log format {} is unknown; formats 3.00 to 3.41 are read", format),
                    "update IOSage, or give it the text that the log's own darshan-parser prints");
    }
}

std::optional<Codec> codec_of(const InputFile& file, unsigned char method) {
    if (method > 2) {
        throw Error(ErrorKind::invalid, file.name(),
                    fmt::format("the header is damaged: it names the unknown compression method {}", method),
                    "copy the log again");
    }
    constexpr std::array<std::optional<Codec>, 3> codecs{Codec::zlib, Codec::bzip2, std::nullopt};
    return codecs[method];
}

std::uint64_t end_of(Region region) {
    return region.offset + std::min(region.length, UINT64_MAX - region.offset);
}

/// A region outside the file means truncation, unless another region ends exactly where the file does and
/// none starts there: then the file is whole, and only that entry of the header is damaged.
void check_not_truncated(const InputFile& file, const Header& header) {
    std::optional<std::pair<std::string_view, Region>> first_cut;
    bool one_ends_at_end = false;
    bool one_starts_at_end = false;
    const auto consider = [&](std::string_view name, Region region) {
        if (region.length == 0) {
            return;
        }
        one_ends_at_end = one_ends_at_end || end_of(region) == file.size();
        one_starts_at_end = one_starts_at_end || region.offset == file.size();
        if (!lies_within(region, file) && (!first_cut || region.offset < first_cut->second.offset)) {
            first_cut = {name, region};
        }
    };
    consider("job", header.job);
    consider("name", header.names);
    for (const ModuleRegion& entry : header.modules) {
        consider(entry.name.empty() ? "module" : entry.name, entry.region);
    }
    if (first_cut && (!one_ends_at_end || one_starts_at_end)) {
        throw truncated(file, fmt::format("{} records", first_cut->first), end_of(first_cut->second));
    }
}

Region job_region(const InputFile& file, const Header& header, std::uint64_t start) {
    std::uint64_t end = header.names.offset;
    for (const ModuleRegion& entry : header.modules) {
        end = end == 0 ? entry.region.offset : end;
    }
    end = end == 0 ? file.size() : end;
    return {start, end > start ? end - start : 0};
}

} // namespace

bool has_magic(std::string_view head) {
    ByteCursor cursor(head, false);
    cursor.bytes(version_bytes);
    const std::uint64_t stored = cursor.u64();
    return stored == magic || stored == swap_bytes(magic);
}

bool lies_within(Region region, const InputFile& file) {
    return region.offset <= file.size() && region.length <= file.size() - region.offset;
}

Header read_header(const InputFile& file) {
    Header header;
    ByteCursor start(file.head(), false);
    header.format = start.text(version_bytes);
    header.swapped = start.u64() != magic;
    check_format(file, header.format);
    header.is_long = header.format >= "3.41";
    const std::size_t header_bytes = header.is_long ? long_header_bytes : short_header_bytes;
    if (file.head().size() < header_bytes) {
        throw truncated(file, "header", header_bytes);
    }

    ByteCursor cursor(start.rest(), header.swapped);
    header.codec = codec_of(file, static_cast<unsigned char>(cursor.bytes(header.is_long ? 8 : 4)[0]));
    const std::uint64_t partial_flags = header.is_long ? cursor.u64() : cursor.u32();
    header.names = {cursor.u64(), cursor.u64()};
    const std::size_t slot_count = header.is_long ? 64 : 16;
    ByteCursor regions(cursor.bytes(slot_count * 16), header.swapped);
    header.modules.reserve(8);
    for (std::size_t number = 0; number < slot_count; ++number) {
        const Region region{regions.u64(), regions.u64()};
        const std::uint32_t version = cursor.u32();
        const bool partial = ((partial_flags >> number) & 1U) != 0;
        if (region.length > 0 || partial) {
            const Slot slot = slot_in_format(number, header.format);
            header.modules.push_back({slot.module, slot.name, number, version, partial, region});
        }
    }
    header.job = job_region(file, header, header_bytes);
    if (file.size() == header_bytes && header.job.length == 0) {
        throw truncated(file, "job record", header_bytes + 1);
    }
    check_not_truncated(file, header);
    return header;
}

} // namespace iosage::darshan
