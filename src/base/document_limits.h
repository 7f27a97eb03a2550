#pragma once

#include <string_view>

#include "base/error.h"

namespace iosage::inline base {

Error too_deep_error(std::string_view source);

/// Throws before any memory is taken for them if a JSON or TOML text has too many values.
void check_value_count(std::string_view text, std::string_view source);

} // namespace iosage::inline base
