#include "formats/recorder/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"

namespace iosage::recorder {
namespace {

using darshan::ByteCursor;

/// Where a layout has its fields. The flags follow each other, each as wide as `flag_bytes`.
struct Offsets {
    Layout layout;
    std::size_t ranks;
    std::size_t start_time;
    std::size_t flags;
    std::size_t flag_bytes;
    std::size_t names;
};

constexpr Offsets layout_a{Layout::a, 0, 8, 28, 4, 32};
constexpr Offsets layout_b{Layout::b, 0, 8, 28, 4, 40};
constexpr Offsets layout_c{Layout::c, 0, 16, 36, 1, 40};
constexpr Offsets layout_d{Layout::d, 0, 16, 36, 1, 1024};
constexpr Offsets layout_e{Layout::e, 12, 32, 52, 1, 56};

constexpr std::string_view first_function = "creat";

std::string version_in(const std::string& folder) {
    const std::string path = path_in(folder, "VERSION");
    if (!is_file(path)) {
        return "";
    }
    const std::string version(trim(InputFile::open(path).head().substr(0, 16)));
    return std::ranges::all_of(version, [](char c) { return is_digit(c) || c == '.'; }) ? version : "";
}

bool is_before(std::string_view version, std::int64_t major, std::int64_t minor) {
    const std::vector<std::string_view> numbers = split(version, '.');
    return numbers.size() >= 2 && std::pair(parse_integer(numbers[0]).value_or(major),
                                            parse_integer(numbers[1]).value_or(minor)) < std::pair(major, minor);
}

Offsets recognise(std::string_view bytes, const Sections& sections, const std::string& name) {
    const auto has_names = [&](const Offsets& offsets) {
        return bytes.substr(std::min(offsets.names, bytes.size())).starts_with(first_function);
    };
    if (has_names(layout_b)) {
        // Their headers are equally long; only B has a file of timestamps per rank.
        const bool is_b = !sections.has(SectionKind::timestamps) && !sections.is_single_file() &&
                          !files_ending_in(sections.path(), {".ts"}).empty();
        return is_b ? layout_b : layout_c;
    }
    for (const Offsets& offsets : {layout_a, layout_e, layout_d}) {
        if (has_names(offsets)) {
            return offsets;
        }
    }
    if (bytes.size() < layout_d.names + first_function.size()) {
        throw cut_short(name, "the header");
    }
    throw Error(ErrorKind::unsupported, name, "the header has none of the layouts of Recorder 2.3 to 3.0",
                "copy the trace again; if it is from a later release, convert it with that release's recorder2text "
                "and give the _text folder");
}

std::vector<std::string> function_names(std::string_view bytes, const Offsets& offsets) {
    std::vector<std::string> names;
    if (offsets.layout == Layout::e) {
        constexpr std::size_t name_bytes = 64;
        const std::uint32_t count = ByteCursor(bytes.substr(16), false).u32();
        for (ByteCursor fields(bytes.substr(offsets.names), false);
             names.size() < count && fields.left() >= name_bytes;) {
            names.emplace_back(fields.text(name_bytes));
        }
        return names;
    }
    const std::vector<std::string_view> lines = split(bytes.substr(offsets.names), '\n');
    // What follows the last line end is empty, or a name that was cut.
    names.assign(lines.begin(), lines.end() - 1);
    return names;
}

void check(const Header& header, const std::string& name) {
    if (header.ranks < 1 || header.ranks > limits::processes) {
        throw damaged(name, fmt::format("the header claims {} ranks", header.ranks));
    }
    if (std::isnan(header.tick_seconds) || header.tick_seconds < 1e-12 || header.tick_seconds > 60) {
        throw damaged(name, fmt::format("the header claims a time resolution of {} s", header.tick_seconds));
    }
}

} // namespace

bool is_old_trace(const std::string& folder) {
    return is_file(path_in(folder, "0.itf"));
}

Header read_header(const Sections& sections) {
    Header header;
    header.version = version_in(sections.path());
    if (is_old_trace(sections.path()) || is_before(header.version, 2, 3)) {
        throw Error(ErrorKind::unsupported, sections.path(),
                    "this trace is from Recorder 2.2 or older, and only 2.3 and later can be read",
                    "trace the job again with a later Recorder");
    }
    const Section section = sections.open(SectionKind::header);
    const Buffer content = section.slice(0, 16 * MiB).read();
    const std::string_view bytes = content.view();
    const Offsets offsets = recognise(bytes, sections, section.name());
    const auto at = [&](std::size_t offset) { return ByteCursor(bytes.substr(offset), false); };
    const auto flag = [&](std::size_t index) {
        const std::size_t offset = offsets.flags + index * offsets.flag_bytes;
        return offset < offsets.names && bytes[offset] != 0;
    };

    header.layout = offsets.layout;
    if (header.layout == Layout::e) {
        header.version = fmt::format("{}.{}.{}", at(0).u32(), at(4).u32(), at(8).u32());
    }
    header.ranks = static_cast<std::int32_t>(at(offsets.ranks).u32());
    header.start_time = at(offsets.start_time).f64();
    header.tick_seconds = at(offsets.start_time + sizeof(double)).f64();
    header.has_compressed_timestamps = header.has_blocks() && flag(0);
    header.is_merged = flag(1);
    header.has_rank_patterns = header.has_blocks() && flag(2);
    header.has_offsets_from_first = header.has_blocks() && flag(3);
    header.functions = function_names(bytes, offsets);
    check(header, section.name());
    return header;
}

TraceInfo describe_trace(const Header& header, const std::string& source) {
    constexpr double latest_start = 1e10;
    TraceInfo info{.source = source, .format = "Recorder", .has_requested_sizes = true};
    if (!header.version.empty()) {
        info.format += " " + header.version;
    }
    info.job.processes = header.ranks;
    if (header.start_time > 0 && header.start_time < latest_start) {
        info.job.start_time = header.start_time;
    }
    if (header.layout == Layout::a) {
        info.warnings.emplace_back("Recorder 2.3 stores a relative path for the call that creates a file, so such "
                                   "files appear under two names");
    }
    return info;
}

} // namespace iosage::recorder
