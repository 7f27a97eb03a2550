#pragma once

#include <map>
#include <string>
#include <vector>

#include "tune/process/file_stamp.h"

namespace iosage::process {

/// By path: a file's size and CRC-32, as text.
using Checksums = std::map<std::string, std::string>;

struct Content {
    std::int64_t size = 0;
    std::uint32_t crc = 0;
    /// It has no null byte.
    bool is_text = true;
    /// A program, an object file or an archive of those.
    bool is_compiled = false;
    /// Its first bytes, which tell its format.
    std::string head{};
};

Content content_of(const std::string& path);
Content content_of_text(std::string_view text);
std::string checksum_of(const std::string& path);

/// Tells which of the named outputs a run has written, so that one left by an earlier run never passes for it.
class WrittenFiles {
public:
    /// Call it just before the run. A pattern is a path or a shell's, from `folder`; a folder stands for its files.
    WrittenFiles(std::vector<std::string> patterns, std::string folder);

    struct Result {
        Checksums files;
        /// The patterns that no written file matches.
        std::vector<std::string> unwritten;
    };
    [[nodiscard]] Result collect(bool with_checksums) const;

    struct Change {
        std::string path;
        bool existed = false;
        bool is_removed = false;
    };
    /// Every file that was written or removed, with those that `more` names, which are taken to be new.
    [[nodiscard]] std::vector<Change> changes(const std::vector<std::string>& more) const;

private:
    [[nodiscard]] std::map<std::string, FileStamp> matches(const std::string& pattern) const;

    std::vector<std::string> patterns_;
    std::string folder_;
    std::map<std::string, FileStamp> before_;
};

} // namespace iosage::process
