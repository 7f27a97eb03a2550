#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Days count from 1970-01-01, in UTC.
namespace iosage::inline base {

inline constexpr double seconds_per_day = 86'400;

/// Of a Unix time. One that no clock could have shown falls on the first or last day of the years 1970 to 9999.
std::int64_t day_of(double time);
/// "2026-03-09".
std::string format_day(std::int64_t day);
std::optional<std::int64_t> parse_day(std::string_view text);

std::int64_t monday_before(std::int64_t day);
std::int64_t first_of_month(std::int64_t day);

} // namespace iosage::inline base
