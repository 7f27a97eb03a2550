#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace iosage::inline base {

/// A variable's value; empty if it is unset or set to nothing.
std::optional<std::string> environment_variable(const std::string& name);

/// The whole number in the first of these variables that holds one.
std::optional<std::int64_t> first_number_in(std::initializer_list<const char*> variables);

/// $XDG_CACHE_HOME/iosage/NAME or ~/.cache/iosage/NAME; empty if there is no home.
std::string cache_folder(const std::string& name);

} // namespace iosage::inline base
