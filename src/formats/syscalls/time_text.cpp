#include "formats/syscalls/time_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "base/calendar.h"
#include "base/limits.h"
#include "base/text.h"

namespace iosage::syscalls {
namespace {

/// Negative if they are not all digits.
int digits_at(std::string_view text, std::size_t first, std::size_t count) {
    int number = first + count <= text.size() ? 0 : -1;
    for (std::size_t at = first; number >= 0 && at < first + count; ++at) {
        number = is_digit(text[at]) ? number * 10 + (text[at] - '0') : -1;
    }
    return number;
}

std::optional<int> zone_seconds(std::string_view zone) {
    if (zone.empty() || zone == "Z") {
        return 0;
    }
    const int hours = digits_at(zone, 1, 2);
    const int minutes = zone.size() == 3 ? 0 : digits_at(zone, zone.size() - 2, 2);
    if ((zone[0] != '+' && zone[0] != '-') || zone.size() > 6 || hours < 0 || minutes < 0) {
        return std::nullopt;
    }
    return (zone[0] == '-' ? -60 : 60) * (hours * 60 + minutes);
}

} // namespace

std::optional<Nanoseconds> parse_time(std::string_view text) {
    constexpr std::size_t whole_seconds = 19;
    const std::array parts{digits_at(text, 0, 4),  digits_at(text, 5, 2),  digits_at(text, 8, 2),
                           digits_at(text, 11, 2), digits_at(text, 14, 2), digits_at(text, 17, 2)};
    const auto [year, month, day, hour, minute, second] = parts;
    if (std::ranges::min(parts) < 0 || year < 1970 || year >= 2200 || hour > 23 || minute > 59 || second > 60) {
        return std::nullopt;
    }
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    std::size_t end = whole_seconds;
    Nanoseconds fraction = 0;
    if (text.substr(end).starts_with('.')) {
        ++end;
        for (Nanoseconds place = nanoseconds_per_second / 10; end < text.size() && is_digit(text[end]);
             place /= 10, ++end) {
            fraction += place * (text[end] - '0');
        }
    }
    const std::optional<int> zone = zone_seconds(text.substr(end));
    if (!zone || !date.ok()) {
        return std::nullopt;
    }
    const std::int64_t hours = std::chrono::sys_days(date).time_since_epoch().count() * 24 + hour;
    return ((hours * 60 + minute) * 60 + second - *zone) * nanoseconds_per_second + fraction;
}

std::string_view TimeWriter::text_of(Nanoseconds time) {
    constexpr std::string_view zone = "+00:00";
    constexpr std::int64_t per_second = 1'000'000;
    const std::int64_t microseconds = (std::clamp<Nanoseconds>(time, 0, 230 * limits::longest_time) + 500) / 1000;
    if (const std::int64_t second = microseconds / per_second; second != second_) {
        second_ = second;
        fmt::format_to(text_.data(), "{}T{:02}:{:02}:{:02}", format_day(second / 86'400), second / 3600 % 24,
                       second / 60 % 60, second % 60);
    }
    std::size_t length = 19;
    if (auto fraction = static_cast<std::uint32_t>(microseconds % per_second); fraction != 0) {
        text_[length] = '.';
        for (std::size_t digit = 6; digit > 0; --digit, fraction /= 10) {
            text_[length + digit] = static_cast<char>('0' + fraction % 10);
        }
        length += 7;
    }
    std::memcpy(&text_[length], zone.data(), zone.size());
    return {text_.data(), length + zone.size()};
}

} // namespace iosage::syscalls
