#pragma once

#include "base/units.h"
#include <concepts>

namespace iosage {

/// `format_count` for sizes and other whole numbers.
template <std::integral Whole> std::string format_count(Whole count) {
    return format_count(static_cast<double>(count));
}

template <std::integral Whole> std::string format_count(Whole count, std::string_view noun) {
    return format_count(static_cast<double>(count), noun);
}

} // namespace iosage
