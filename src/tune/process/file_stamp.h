#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace iosage::process {

/// What changes when a file is written or replaced.
struct FileStamp {
    explicit FileStamp(const struct stat& status)
        : inode(status.st_ino), size(status.st_size), modified(nanoseconds(status.st_mtim)),
          changed(nanoseconds(status.st_ctim)) {}

    /// Empty if there is no such file.
    static std::optional<FileStamp> of(const std::string& path) {
        struct stat status{};
        return ::stat(path.c_str(), &status) == 0 ? std::optional(FileStamp(status)) : std::nullopt;
    }

    bool operator==(const FileStamp&) const = default;

    [[nodiscard]] bool has_content_of(const FileStamp& other) const {
        return inode == other.inode && size == other.size && modified == other.modified;
    }

    static std::int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

    std::uint64_t inode;
    std::int64_t size;
    std::int64_t modified;
    std::int64_t changed;
};

} // namespace iosage::process
