#pragma once

#include <functional>
#include <string_view>

#include "base/stream.h"

namespace iosage::content {

/// Gives `take` the text in pieces, without the white space outside strings. Returns whether it was one JSON value,
/// in which Python's NaN, Infinity and -Infinity count as numbers.
bool compact_json(Stream& text, const std::function<void(std::string_view)>& take);

} // namespace iosage::content
