#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

/// `*` stands for any text, slashes included, `?` for any one byte and `#` for any one digit.
bool matches_glob(std::string_view pattern, std::string_view text);
bool matches_any(std::span<const std::string> patterns, std::string_view text);

/// A pattern without a slash is matched against the file's name alone.
bool path_matches(std::string_view pattern, std::string_view path);
bool path_matches_any(std::span<const std::string> patterns, std::string_view path);

/// The text with a backslash before each of these characters, so that they are no wildcards.
std::string escape_glob(std::string_view text, std::string_view characters);
/// The paths that a shell's pattern matches, braces included.
std::vector<std::string> expand_glob(const std::string& pattern);

} // namespace iosage::inline base
