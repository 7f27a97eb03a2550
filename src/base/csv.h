#pragma once

#include <span>
#include <string>
#include <string_view>

namespace iosage::inline base {

/// Control characters are escaped, and text that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_cell(std::string& out, std::string_view text);
void append_csv_row(std::string& out, std::span<const std::string> cells);

} // namespace iosage::inline base
