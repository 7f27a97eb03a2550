#include "base/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/input_guard.h"
#include "base/limits.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::inline base {
namespace {

const SharedLibrary& library() {
    static const SharedLibrary opened("libarchive", {IOSAGE_ARCHIVE_LIBRARY, "libarchive.so.13"},
                                      "install libarchive13 (Debian, Ubuntu) or libarchive, or unpack the archive");
    return opened;
}

#define ARCHIVE(name) IOSAGE_FUNCTION(library(), archive_##name)

constexpr std::size_t read_block_bytes = 256 * KiB;

} // namespace

Archive::Archive(std::string path) : path_(std::move(path)), handle_(ARCHIVE(read_new)(), ARCHIVE(read_free)) {
    if (::access(path_.c_str(), R_OK) != 0) {
        throw system_error(path_, "open", errno);
    }
    note_input(path_);
    for (const auto support :
         {ARCHIVE(read_support_format_tar), ARCHIVE(read_support_format_zip), ARCHIVE(read_support_filter_gzip),
          ARCHIVE(read_support_filter_bzip2), ARCHIVE(read_support_filter_xz), ARCHIVE(read_support_filter_zstd)}) {
        support(handle_.get());
    }
    // As cat joins them.
    ARCHIVE(read_set_options)(handle_.get(), "tar:read_concatenated_archives");
    if (ARCHIVE(read_open_filename)(handle_.get(), path_.c_str(), read_block_bytes) < ARCHIVE_WARN) {
        fail();
    }
}

void Archive::fail() const {
    const char* cause = ARCHIVE(error_string)(handle_.get());
    throw Error(ErrorKind::truncated, path_,
                std::string("the archive is damaged or cut short: ") + (cause == nullptr ? "no cause is given" : cause),
                "copy it again; what came before that point was read");
}

void Archive::check_expansion() const {
    static const auto bytes_of_filter = ARCHIVE(filter_bytes);
    // A zip's members and a tar's holes expand after the filters.
    const auto produced = std::max(bytes_read_, static_cast<std::uint64_t>(bytes_of_filter(handle_.get(), 0)));
    const auto consumed = static_cast<std::uint64_t>(bytes_of_filter(handle_.get(), -1));
    if (produced > limits::inflation_grace_bytes && produced / limits::inflation_ratio > consumed) {
        throw Error(
            ErrorKind::limit, path_,
            fmt::format("the archive expands more than {}-fold, which real logs do not", limits::inflation_ratio),
            "it may be a decompression bomb; if you trust it, unpack it and give the folder");
    }
}

/// Left to libarchive, this would decompress a member of any size unchecked. Without a filter it only seeks.
void Archive::skip_rest_of_member() {
    static const auto read_block = ARCHIVE(read_data_block);
    static const auto count_filters = ARCHIVE(filter_count);
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    for (int status = ARCHIVE_OK; is_in_member_ && count_filters(handle_.get()) > 1 && status != ARCHIVE_EOF;) {
        status = read_block(handle_.get(), &block, &size, &offset);
        if (status < ARCHIVE_WARN) {
            fail();
        }
        check_expansion();
    }
    is_in_member_ = false;
}

std::optional<Archive::Member> Archive::next() {
    for (archive_entry* entry = nullptr;;) {
        skip_rest_of_member();
        const int status = ARCHIVE(read_next_header)(handle_.get(), &entry);
        if (status == ARCHIVE_EOF) {
            return std::nullopt;
        }
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            fail();
        }
        is_in_member_ = true;
        const char* name = ARCHIVE(entry_pathname)(entry);
        if (ARCHIVE(entry_filetype)(entry) == AE_IFREG && ARCHIVE(entry_hardlink)(entry) == nullptr) {
            return Member{name == nullptr ? "(unnamed).darshan" : name, ARCHIVE(entry_size)(entry),
                          ARCHIVE(entry_mtime)(entry)};
        }
    }
}

void Archive::read(std::string& out, std::size_t most_bytes) {
    static const auto read_data = ARCHIVE(read_data);
    while (most_bytes > 0) {
        const std::size_t start = out.size();
        out.resize(start + std::min(most_bytes, read_block_bytes));
        const la_ssize_t count = read_data(handle_.get(), out.data() + start, out.size() - start);
        if (count < 0) {
            fail();
        }
        out.resize(start + static_cast<std::size_t>(count));
        bytes_read_ += static_cast<std::uint64_t>(count);
        check_expansion();
        most_bytes = count == 0 ? 0 : most_bytes - static_cast<std::size_t>(count);
    }
}

bool has_archive_name(std::string_view path) {
    const std::string name = lower_case(base_name(path));
    return std::ranges::any_of(std::initializer_list<std::string_view>{".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2",
                                                                       ".tar.xz", ".txz", ".tar.zst", ".zip"},
                               [&](std::string_view extension) { return name.ends_with(extension); });
}

bool is_archive(const std::string& path) {
    try {
        return Archive(path).next().has_value();
    } catch (const Error&) {
        return false;
    }
}

} // namespace iosage::inline base
