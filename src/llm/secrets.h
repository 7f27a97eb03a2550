#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace iosage::llm {

inline constexpr std::string_view removed_mark = "<removed>";

struct Cleaned {
    std::string text;
    std::size_t removed = 0;
};

/// Replaces each password, key or token by "<removed>". All other bytes stay, and so does the number
/// of lines. It goes by names and shapes, so it misses a secret that looks like an ordinary setting.
Cleaned remove_secrets(std::string_view text);

} // namespace iosage::llm
