#include "base/duration.h"

#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/text.h"

namespace iosage::inline base {
namespace {

std::optional<double> parse_clock(std::string_view text) {
    const std::size_t dash = text.find('-');
    const auto days = dash == std::string_view::npos ? 0 : parse_unsigned(text.substr(0, dash));
    const std::vector<std::string_view> parts = split(text.substr(dash + 1), ':');
    if (!days || parts.size() > 3 || (dash != std::string_view::npos && parts.size() < 3)) {
        return std::nullopt;
    }
    double seconds = 0;
    for (const std::string_view part : parts) {
        const auto number = parse_unsigned(part);
        if (!number) {
            return std::nullopt;
        }
        seconds = seconds * 60 + static_cast<double>(*number);
    }
    return static_cast<double>(*days) * seconds_per_day + seconds;
}

} // namespace

std::optional<double> parse_duration(std::string_view text) {
    if (contains(text, ":")) {
        return parse_clock(trim(text));
    }
    constexpr std::array<std::pair<std::string_view, double>, 8> units{
        {{"", 1}, {"ms", 0.001}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", seconds_per_day}}};
    const std::size_t end = std::min(text.find_first_not_of(" 0123456789."), text.size());
    const auto number = parse_real(text.substr(0, end));
    const std::string unit = lower_case(trim(text.substr(end)));
    for (const auto& [name, seconds] : units) {
        if (number && unit == name) {
            return *number * seconds;
        }
    }
    return std::nullopt;
}

} // namespace iosage::inline base
