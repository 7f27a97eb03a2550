#include "formats/recorder/sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/inflate.h"
#include "base/limits.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"

namespace iosage::recorder {
namespace {

using darshan::ByteCursor;

std::string section_file_name(SectionKind kind, std::int64_t rank) {
    constexpr auto names = std::to_array<std::string_view>(
        {"recorder.mt", "recorder.ts", "recorder.cst", "ug.cfg", "ug.mt", ".cst", ".cfg", ".ts"});
    const std::string_view name = names.at(static_cast<std::size_t>(kind));
    return rank < 0 ? std::string(name) : fmt::format("{}{}", rank, name);
}

} // namespace

Section::Section(const std::string& path)
    : file_(std::make_shared<InputFile>(InputFile::open(path))), size_(file_->size()) {}

Section Section::slice(std::uint64_t offset, std::uint64_t size) const {
    Section part = *this;
    offset = std::min(offset, size_);
    part.offset_ += offset;
    part.size_ = std::min(size, size_ - offset);
    return part;
}

Buffer Section::read() const {
    if (size_ > limits::inflated_region_bytes) {
        throw Error(ErrorKind::limit, name(),
                    fmt::format("a table is larger than the limit of {}",
                                format_bytes(static_cast<double>(limits::inflated_region_bytes))),
                    "trace a shorter run, or fewer layers");
    }
    Buffer bytes;
    bytes.commit(stream().read_fully(bytes.spare(size_).first(size_)));
    return bytes;
}

Block Block::at(const Section& section) {
    if (section.size() < header_bytes) {
        throw cut_short(section.name(), "a compressed block");
    }
    const Buffer header = section.slice(0, header_bytes).read();
    ByteCursor sizes(header.view(), false);
    const std::uint64_t compressed_bytes = sizes.u64();
    return {section.slice(header_bytes, compressed_bytes), sizes.u64()};
}

Buffer Block::inflate() const {
    Buffer plain;
    inflate_all(compressed.read().view(), Codec::zlib, compressed.name(), plain);
    if (plain.size() != plain_bytes) {
        throw damaged(compressed.name(),
                      fmt::format("a block holds {} bytes instead of {}", plain.size(), plain_bytes));
    }
    return plain;
}

Sections::Sections(const std::string& path) : path_(path) {
    if (!is_folder(path)) {
        read_entries(Section(path));
    }
}

void Sections::read_entries(const Section& file) {
    constexpr std::uint64_t start_bytes = 16;
    constexpr std::uint64_t entry_bytes = 24;
    const Buffer start = file.slice(0, start_bytes).read();
    ByteCursor cursor(start.view(), false);
    const std::string_view mark = cursor.bytes(single_file_mark.size());
    const std::uint32_t version = cursor.u32();
    const std::uint64_t table_bytes = cursor.u32() * entry_bytes;
    if (!single_file_mark.starts_with(mark)) {
        throw damaged(path_, "it does not start with Recorder's mark");
    }
    if (start.size() == start_bytes && version != 1) {
        throw Error(ErrorKind::unsupported, path_,
                    fmt::format("this is version {} of Recorder's single file, and only 1 can be read", version),
                    "convert it with the recorder2text of its own release, and give the _text folder");
    }
    if (file.size() < start_bytes + table_bytes) {
        throw cut_short(path_, "the list of sections");
    }
    const Buffer table = file.slice(start_bytes, table_bytes).read();
    for (ByteCursor entries(table.view(), false); entries.left() > 0;) {
        const auto kind = static_cast<SectionKind>(entries.u32());
        const auto rank = static_cast<std::int32_t>(entries.u32());
        const std::uint64_t offset = entries.u64();
        const std::uint64_t size = entries.u64();
        if (kind < SectionKind::rank_timestamps) {
            entries_.emplace(std::pair(kind, rank), file.slice(offset, size));
        }
    }
    if (entries_.empty()) {
        throw damaged(path_, "it has no sections");
    }
}

bool Sections::has(SectionKind kind, std::int64_t rank) const {
    return is_single_file() ? entries_.contains({kind, rank}) : is_file(path_in(path_, section_file_name(kind, rank)));
}

Section Sections::open(SectionKind kind, std::int64_t rank) const {
    if (!has(kind, rank)) {
        throw missing(path_, section_file_name(kind, rank));
    }
    return is_single_file() ? entries_.at({kind, rank}) : Section(path_in(path_, section_file_name(kind, rank)));
}

std::vector<std::string> Sections::files() const {
    return is_single_file() ? std::vector{path_} : files_ending_in(path_, {".mt", ".ts", ".cst", ".cfg"});
}

} // namespace iosage::recorder
