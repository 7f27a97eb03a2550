#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jobfiles/text_edit.h"

namespace iosage::jobfiles {

/// A patch for `patch -p1` and `git apply`; empty if the edits change nothing.
std::string unified_diff(std::string_view path, std::string_view text, std::span<const TextEdit> edits);

/// A patch that creates a file.
std::string new_file_diff(std::string_view path, std::string_view text);

} // namespace iosage::jobfiles
