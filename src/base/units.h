#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace iosage::inline base {

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

/// "512 B", "4 KiB", "38.2 GiB".
std::string format_bytes(double bytes);
/// "3 ms", "0.42 s", "6 min 10 s", "2 h 5 min".
std::string format_seconds(double seconds);
/// "262,144".
std::string format_count(double count);
/// "1 file", "2,048 files". Nouns ending in s take "es".
std::string format_count(double count, std::string_view noun);
/// "26%", "0.4%". Only an exact 0 is "0%".
std::string format_share(double share);
/// "1.04×", "12×".
std::string format_factor(double factor);

template <std::integral Whole> std::string format_count(Whole count) {
    return format_count(static_cast<double>(count));
}

template <std::integral Whole> std::string format_count(Whole count, std::string_view noun) {
    return format_count(static_cast<double>(count), noun);
}

/// A number, with k, m, g or t for a power of 1024: "4096", "4k", "1.5 GiB".
std::optional<double> parse_scaled(std::string_view text);
/// The same to the nearest whole byte; empty too if it is negative or beyond any storage.
std::optional<std::int64_t> parse_bytes(std::string_view text);

} // namespace iosage::inline base
