#include "base/sizes.h"

#include "base/text.h"
#include <cmath>

namespace iosage {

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

} // namespace iosage
