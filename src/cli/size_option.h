#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace iosage::cli {

/// In bytes. Throws a usage Error that names the option.
std::int64_t size_option(std::string_view option, const std::string& text);

} // namespace iosage::cli
