#pragma once

#include <optional>
#include <string>

#include "support/jobfiles/cursor.h"

namespace iosage::jobfiles {

/// Whether the cursor is at a sign, such as a list's "-", that a blank or the end follows.
bool at_yaml_indicator(const Cursor& in, std::string_view sign);

/// Empty if the quote is not closed.
std::optional<std::string> take_quoted_scalar(Cursor& in);

/// A scalar without quotes, as far as it goes on this line. The cursor stops after its last character.
std::string_view take_plain_scalar(Cursor& in, bool is_in_brackets);

/// A scalar that starts with | or >, whose lines are indented by at least `least_indent`.
std::string take_block_scalar(Cursor& in, std::size_t least_indent);

} // namespace iosage::jobfiles
