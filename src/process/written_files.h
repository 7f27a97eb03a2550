#pragma once

#include <map>
#include <string>
#include <vector>

#include "process/file_stamp.h"

namespace iosage::process {

/// By path: a file's size and CRC-32, as text.
using Checksums = std::map<std::string, std::string>;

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

private:
    [[nodiscard]] std::map<std::string, FileStamp> matches(const std::string& pattern) const;

    std::vector<std::string> patterns_;
    std::string folder_;
    std::map<std::string, FileStamp> before_;
};

} // namespace iosage::process
