#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "tune/process/file_stamp.h"

namespace iosage::process {

struct FileVersion {
    /// Empty for a file that is removed.
    std::optional<std::string> text;
    bool is_executable = false;
    /// Made in the copy by a build: its bytes stay as they are, and it is newer than its sources.
    bool is_built = false;

    bool operator==(const FileVersion&) const = default;
};

/// Files that differ from a folder's, by their paths within it.
using Overlay = std::map<std::string, FileVersion>;

struct CopyOptions {
    /// Holds the copy. By default it stands beside the original: on the same file system, with ../ leading to the
    /// same places.
    std::string parent;
    /// Patterns of what is left out, and of what the copy only links to.
    std::vector<std::string> excluded;
    std::vector<std::string> linked;
};

/// A copy of a job's folder, to run in. The original is only ever read, and the copy is removed at the end.
class FolderCopy {
public:
    FolderCopy(const std::string& original, const CopyOptions& options);
    FolderCopy(const FolderCopy&) = delete;
    FolderCopy& operator=(const FolderCopy&) = delete;
    ~FolderCopy();

    [[nodiscard]] const std::string& original() const { return original_; }
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] double bytes() const { return bytes_; }

    /// Makes the copy equal the original again, but for the overlay, whose texts are relocated.
    void reset(const Overlay& overlay);
    /// How the copy differs from the original, after a `reset` without an overlay.
    [[nodiscard]] Overlay changes() const;

    /// The original's files that were changed or removed since the last call.
    std::vector<std::string> changed_originals();

    /// The text with its paths into the original leading into the copy.
    [[nodiscard]] std::string relocate(std::string_view text) const;

private:
    struct Entry {
        std::filesystem::file_type type = std::filesystem::file_type::regular;
        std::string link_target{};
        /// Of the copy, while that is as we made it.
        std::optional<FileStamp> stamp{};
        /// Of the original file: when it was first copied, and when it was last looked at.
        std::optional<FileStamp> copied{};
        std::optional<FileStamp> seen{};
    };

    void claim(const std::filesystem::path& parent);
    void list(const CopyOptions& options);
    [[nodiscard]] bool is_intact(const std::string& name) const;
    void make(const std::string& name, Entry& entry) const;
    void lay(const std::string& name, const FileVersion& version);

    std::string original_;
    /// The original as the user's shell names it, through links.
    std::string alias_;
    std::string path_;
    Descriptor lock_;
    /// Sorted, so that a folder comes before its content.
    std::map<std::string, Entry> entries_;
    double bytes_ = 0;
};

} // namespace iosage::process
