#pragma once

#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

/// As `changed_lines`, but exact to the byte: a line that only gains a newline has changed.
std::vector<LineChange> changed_lines_with_endings(std::string_view text, std::span<const TextEdit> edits);

} // namespace iosage::jobfiles
