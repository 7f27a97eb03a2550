#pragma once

#include <algorithm>

#include "base/text.h"

namespace iosage::inline base {

/// A key to sort by, with each number's length before it, so that c9 sorts before c10.
inline std::string in_natural_order(std::string_view name) {
    std::string key;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (is_digit(name[at]) && (at == 0 || !is_digit(name[at - 1]))) {
            key += {'0', static_cast<char>(std::min(name.find_first_not_of("0123456789", at), name.size()) - at)};
        }
        key += name[at];
    }
    return key;
}

} // namespace iosage::inline base
