#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace iosage {

/// A number, with k, m, g or t for a power of 1024: "4096", "4k", "1.5 GiB".
std::optional<double> parse_scaled(std::string_view text);

/// The same to the nearest whole byte; empty too if it is negative or beyond any storage.
std::optional<std::int64_t> parse_bytes(std::string_view text);

} // namespace iosage
