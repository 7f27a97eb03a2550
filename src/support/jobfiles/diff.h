#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

/// A patch for `patch -p1` and `git apply`; empty if the edits change nothing.
std::string unified_diff(std::string_view path, std::string_view text, std::span<const TextEdit> edits);

/// The fewest whole lines to remove and add that turn one text into the other.
std::vector<TextEdit> edits_between(std::string_view before, std::string_view after);

} // namespace iosage::jobfiles
