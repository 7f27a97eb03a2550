#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <map>
#include <memory>

#include "base/units.h"
#include "helpers/content/formats.h"

// base/archive.h is made for logs: it skips links, forgives damage and refuses what compresses very well.
namespace iosage::content {
namespace {

[[noreturn]] void refuse_zip(archive* zip) {
    const char* cause = archive_error_string(zip);
    refuse(std::string("the zip archive cannot be read: ") + (cause == nullptr ? "it is damaged" : cause));
}

class MemberStream final : public Stream {
public:
    explicit MemberStream(archive* zip) : zip_(zip) {}

    std::size_t read(std::span<char> out) override {
        const la_ssize_t count = archive_read_data(zip_, out.data(), out.size());
        if (count < 0) {
            refuse_zip(zip_);
        }
        return static_cast<std::size_t>(count);
    }

private:
    archive* zip_;
};

/// libarchive would pass over bytes that follow the archive, and over the first of two that are joined.
std::string final_comment(const InputFile& file) {
    constexpr std::size_t record_bytes = 22;
    constexpr std::size_t zip64_locator_bytes = 20;
    const std::size_t length = std::min<std::uint64_t>(file.size(), 65 * KiB);
    Buffer storage;
    const std::string_view tail = file.range(file.size() - length, length, storage);
    const std::size_t at = tail.rfind("PK\5\6");
    if (at == std::string_view::npos || at + record_bytes > tail.size() ||
        at + record_bytes + load<std::uint16_t>(&tail[at + 20]) != tail.size()) {
        refuse("the zip archive is cut short, or other data follows it");
    }
    const bool is_zip64 = at >= zip64_locator_bytes && tail.substr(at - zip64_locator_bytes).starts_with("PK\6\7");
    const std::uint64_t directory_end =
        std::uint64_t{load<std::uint32_t>(&tail[at + 12])} + load<std::uint32_t>(&tail[at + 16]);
    if (!is_zip64 && directory_end != file.size() - length + at) {
        refuse("other data comes before the zip archive");
    }
    return std::string(tail.substr(at + record_bytes));
}

} // namespace

Summary digest_zip(const InputFile& file) {
    Digest digest;
    digest.field("zip");
    digest.field(final_comment(file));
    const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
    archive_read_support_format_zip_seekable(zip.get());
    // Otherwise members below __MACOSX may be hidden.
    archive_read_set_options(zip.get(), "zip:!mac-ext");
    if (archive_read_open_filename(zip.get(), file.name().c_str(), 256 * KiB) != ARCHIVE_OK) {
        refuse_zip(zip.get());
    }
    std::multimap<std::string, Summary> members;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK || archive_entry_pathname(entry) == nullptr) {
            refuse_zip(zip.get());
        }
        if (archive_entry_filetype(entry) != AE_IFREG && archive_entry_filetype(entry) != AE_IFDIR) {
            refuse("the zip archive holds a link or a special file");
        }
        const std::string name = archive_entry_pathname(entry);
        MemberStream member(zip.get());
        members.emplace(name, digest_bytes(member));
    }
    std::uint64_t bytes = 0;
    for (const auto& [name, member] : members) {
        digest.field(name);
        digest.part(member);
        bytes += member.bytes;
    }
    return {bytes, digest.value()};
}

} // namespace iosage::content
