#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

struct archive;

namespace iosage::inline base {

/// The regular files of a tar or zip archive, in their order, whatever its compression. libarchive is loaded on first
/// use. Nothing is ever unpacked to the disk.
class Archive {
public:
    struct Member {
        std::string name;
        /// 0 if the archive does not say.
        std::int64_t size = 0;
        std::int64_t modified = 0;
    };

    explicit Archive(std::string path);

    /// These throw if the archive is damaged, cut short or a decompression bomb.
    std::optional<Member> next();
    /// Up to so many more bytes of the present member.
    void read(std::string& out, std::size_t most_bytes);

private:
    [[noreturn]] void fail() const;
    void check_expansion() const;
    void skip_rest_of_member();

    std::string path_;
    std::unique_ptr<archive, int (*)(archive*)> handle_;
    std::uint64_t bytes_read_ = 0;
    bool is_in_member_ = false;
};

bool has_archive_name(std::string_view path);
/// By its content.
bool is_archive(const std::string& path);

} // namespace iosage::inline base
