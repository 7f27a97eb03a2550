#include "base/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/text.h"

namespace iosage::inline base {
namespace {

std::chrono::year_month_day date_of(std::int64_t day) {
    return std::chrono::sys_days(std::chrono::days(day));
}

} // namespace

std::int64_t day_of(double time) {
    constexpr double last_day = 2'932'896;
    return time > 0 ? static_cast<std::int64_t>(std::min(time / seconds_per_day, last_day)) : 0;
}

std::string format_day(std::int64_t day) {
    const std::chrono::year_month_day date = date_of(day);
    return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()));
}

std::optional<std::int64_t> parse_day(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, '-');
    const auto part = [&](std::size_t index, std::uint64_t most) {
        const std::uint64_t number = parts.size() == 3 ? parse_unsigned(parts[index]).value_or(0) : 0;
        return static_cast<unsigned>(number <= most ? number : 0);
    };
    const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(part(0, 9999))),
                                           std::chrono::month(part(1, 12)), std::chrono::day(part(2, 31)));
    if (!date.ok() || date.year() < std::chrono::year(1970)) {
        return std::nullopt;
    }
    return std::chrono::sys_days(date).time_since_epoch().count();
}

std::int64_t monday_before(std::int64_t day) {
    // The first day was a Thursday.
    return day - (day + 3) % 7;
}

std::int64_t first_of_month(std::int64_t day) {
    return day + 1 - static_cast<unsigned>(date_of(day).day());
}

} // namespace iosage::inline base
