#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace iosage::inline base {

struct Character {
    char32_t code;
    std::size_t length; ///< In bytes; 0 if the text does not start with valid UTF-8.
};

/// The first character of a non-empty text.
Character decode_utf8(std::string_view text);
void append_utf8(std::string& out, char32_t code);
/// The columns that it takes on a terminal.
std::size_t display_width(std::string_view text);

/// Control characters, and those that reorder or break the line they stand in.
bool is_control(char32_t code);

/// Text that is safe on a terminal: control characters and invalid bytes become `\xNN`.
std::string printable(std::string_view text);

} // namespace iosage::inline base
