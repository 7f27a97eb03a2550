#pragma once

#include <string>
#include <vector>

#include "detect/file_use.h"

namespace iosage::detect {

using FileList = std::vector<std::uint32_t>;

/// Files that play the same part in a job, such as its checkpoints.
struct Family {
    FileRole role = FileRole::data;
    FileList files;
    Amounts amounts;
};

std::vector<Family> group_families(const Activity& activity);

/// A file's name, or its id where the log has none.
std::string display_name(const FileUse& file);
/// A pattern for the files' names: "out/ckpt_*.h5".
std::string display_name(const Activity& activity, const FileList& files);

} // namespace iosage::detect
