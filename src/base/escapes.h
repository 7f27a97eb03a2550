#pragma once

#include <string>
#include <string_view>

namespace iosage::inline base {

/// Resolves the backslash escapes of JSON, TOML and the shell's $'...'. Other bytes pass unchecked, and an escape that
/// names no character becomes U+FFFD.
std::string decode_escapes(std::string_view text);

} // namespace iosage::inline base
