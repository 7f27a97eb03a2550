#include "base/units.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/text.h"

namespace iosage::inline base {

std::string format_bytes(double bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    std::size_t unit = 0;
    while (bytes >= 1023.5 && unit + 1 < units.size()) {
        bytes /= 1024;
        ++unit;
    }
    const bool whole = unit == 0 || bytes >= 99.95 || std::abs(bytes - std::round(bytes)) < 0.05;
    return fmt::format("{:.{}f} {}", bytes, whole ? 0 : 1, units[unit]);
}

std::string format_seconds(double seconds) {
    if (seconds <= 0) {
        return "0 s";
    }
    if (seconds < 0.00095) {
        return "under 1 ms";
    }
    if (seconds < 0.0995) {
        return fmt::format("{:.0f} ms", seconds * 1000);
    }
    if (seconds < 59.95) {
        return fmt::format("{:.{}f} s", seconds, seconds < 0.995 ? 2 : 1);
    }
    const bool hours = seconds >= 3599.5;
    const double small_units = std::round(hours ? seconds / 60 : seconds);
    const double rest = std::fmod(small_units, 60);
    const std::string large = fmt::format("{:.0f} {}", std::floor(small_units / 60), hours ? "h" : "min");
    return rest == 0 ? large : fmt::format("{} {:.0f} {}", large, rest, hours ? "min" : "s");
}

std::string format_count(double count) {
    std::string digits = fmt::format("{:.0f}", std::abs(count));
    for (auto end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, 1, ',');
    }
    return count <= -0.5 ? "-" + digits : digits;
}

std::string format_count(double count, std::string_view noun) {
    const std::string number = format_count(count);
    const char* plural = noun.ends_with('s') ? "es" : "s";
    return fmt::format("{} {}{}", number, noun, number == "1" ? "" : plural);
}

std::string format_share(double share) {
    if (share > 0 && share < 0.0005) {
        return "under 0.1%";
    }
    return fmt::format("{:.{}f}%", share * 100, share > 0 && share < 0.0195 ? 1 : 0);
}

std::string format_factor(double factor) {
    return fmt::format("{:.{}f}×", factor, factor < 9.995 ? 2 : 0);
}

std::optional<double> parse_scaled(std::string_view text) {
    const std::string spelled = lower_case(trim(text));
    const std::size_t unit_start = spelled.find_last_of("0123456789.") + 1;
    const auto number = parse_real(std::string_view(spelled).substr(0, unit_start));
    const std::string_view unit = trim(std::string_view(spelled).substr(unit_start));
    if (!number || unit.empty() || unit == "b") {
        return number;
    }
    const std::size_t power = std::string_view("kmgt").find(unit[0]);
    if (power == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
        return std::nullopt;
    }
    return *number * std::pow(1024.0, static_cast<double>(power + 1));
}

std::optional<std::int64_t> parse_bytes(std::string_view text) {
    const std::optional<double> bytes = parse_scaled(text);
    return bytes && *bytes >= 0 && *bytes < 1e18 ? std::optional<std::int64_t>(std::llround(*bytes)) : std::nullopt;
}

} // namespace iosage::inline base
