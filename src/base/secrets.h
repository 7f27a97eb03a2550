#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

inline constexpr std::string_view removed_mark = "<removed>";

struct RedactedText {
    std::string text;
    std::size_t removed = 0;
};

/// Replaces each password, key or token by "<removed>". All other bytes stay, and so does the number
/// of lines. It goes by names and shapes, so it misses a secret that looks like an ordinary setting.
RedactedText remove_secrets(std::string_view text);

/// The parts of the text that this would remove, in any order. They may overlap.
std::vector<std::string_view> find_secrets(std::string_view text);

/// As remove_secrets, for a command line, whose words may have lost their quotes: a secret then reaches to the end of
/// its word, whatever signs it holds. The program's own name always stays.
std::string command_without_secrets(std::string_view command);

} // namespace iosage::inline base
