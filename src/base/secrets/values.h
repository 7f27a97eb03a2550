#pragma once

#include <string_view>

#include "base/secrets/finders.h"
#include "base/secrets/names.h"

namespace iosage::secrets {

/// What ends a value that has no quotes, besides the line.
inline constexpr std::string_view word_ends = " \t;\"'`";
inline constexpr std::string_view item_ends = " \t;\"'`,)";
inline constexpr std::string_view query_ends = " \t;\"'`&#<";
inline constexpr std::string_view line_ends{};

/// Adds the value with which `text` starts, if it is a secret: a word, a string or a list of strings, but
/// not a variable or a call. Returns the bytes that it took, which is 0 for no secret.
std::size_t take_value(std::string_view text, Secrecy secrecy, std::string_view ends, Secrets& found);

/// `text` from its first character that is not among `characters`.
std::string_view after_any(std::string_view text, std::string_view characters);

/// `text` after any blanks and continued line ends.
std::string_view after_blanks(std::string_view text);

} // namespace iosage::secrets
