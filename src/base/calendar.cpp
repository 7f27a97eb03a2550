#include "base/calendar.h"

#include <date/date.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <sstream>

#include "base/text.h"

namespace iosage::inline base {
namespace {

using DateFields = date::fields<std::chrono::nanoseconds>;

/// The format must take the whole text.
std::optional<DateFields> parse_fields(std::string_view text, const char* format) {
    std::istringstream stream{std::string(text)};
    if (DateFields fields; date::from_stream(stream, format, fields) && stream.peek() == EOF) {
        return fields;
    }
    return std::nullopt;
}

date::year_month_day date_of(std::int64_t day) {
    return date::sys_days(date::days(day));
}

std::optional<std::int64_t> day_number(date::year_month_day day) {
    return day.ok() ? std::optional(date::sys_days(day).time_since_epoch().count()) : std::nullopt;
}

std::optional<std::int64_t> day_number(int year, int month, int day) {
    // The calendar's types would wrap a larger number around.
    return month > 12 || day > 31 ? std::nullopt
                                  : day_number(date::year(year < 100 ? year + 2000 : year) / month / day);
}

/// 0 for other words.
int month_named(std::string_view word) {
    const std::optional<DateFields> fields = parse_fields(word.substr(0, 3), "%b");
    return fields ? static_cast<int>(static_cast<unsigned>(fields->ymd.month())) : 0;
}

/// Negative if they are not all digits.
int digits_at(std::string_view text, std::size_t first, std::size_t count) {
    int number = count > 0 && first + count <= text.size() ? 0 : -1;
    for (std::size_t at = first; number >= 0 && at < first + count; ++at) {
        number = is_digit(text[at]) ? number * 10 + (text[at] - '0') : -1;
    }
    return number;
}

/// The seconds by which "Z", "+1", "+0100" or "-10:00" is ahead of UTC.
inline std::optional<int> zone_seconds(std::string_view zone) {
    if (zone == "+00:00" || zone.empty() || zone == "Z") {
        return 0;
    }
    const bool has_minutes = zone.size() > 3;
    const std::size_t hours_end = has_minutes ? zone.size() - (zone[zone.size() - 3] == ':' ? 3 : 2) : zone.size();
    const int hours = hours_end <= 3 ? digits_at(zone, 1, hours_end - 1) : -1;
    const int minutes = has_minutes ? digits_at(zone, zone.size() - 2, 2) : 0;
    if ((zone[0] != '+' && zone[0] != '-') || hours < 0 || minutes < 0) {
        return std::nullopt;
    }
    return (zone[0] == '-' ? -60 : 60) * (hours * 60 + minutes);
}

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

std::int64_t day_of(double time) {
    constexpr double last_day = 2'932'896;
    return time > 0 ? static_cast<std::int64_t>(std::min(time / seconds_per_day, last_day)) : 0;
}

std::string format_day(std::int64_t day) {
    const date::year_month_day parts = date_of(day);
    return fmt::format("{:04}-{:02}-{:02}", year_of(day), static_cast<unsigned>(parts.month()),
                       static_cast<unsigned>(parts.day()));
}

std::optional<std::int64_t> parse_day(std::string_view text) {
    const std::optional<DateFields> fields = parse_fields(trim(text), "%F");
    return fields && fields->ymd.year() >= date::year(1970) ? day_number(fields->ymd) : std::nullopt;
}

int year_of(std::int64_t day) {
    return static_cast<int>(date_of(day).year());
}

std::int64_t monday_before(std::int64_t day) {
    return day - (date::weekday(date_of(day)) - date::Monday).count();
}

std::int64_t first_of_month(std::int64_t day) {
    return day + 1 - static_cast<unsigned>(date_of(day).day());
}

DayReadings parse_any_day(std::string_view text) {
    std::array<int, 3> numbers{};
    std::size_t count = 0;
    int month = 0;
    for (const auto* at = text.begin(); at != text.end();) {
        const std::string_view word(at, std::find_if_not(at, text.end(), is_digit(*at) ? is_digit : is_letter));
        if (is_digit(*at) && (count == numbers.size() || word.size() > 4)) {
            return {};
        }
        if (is_digit(*at)) {
            numbers[count++] = digits_at(word, 0, word.size());
        } else if (word.size() >= 3) {
            month = std::max(month, month_named(word));
        }
        at = std::max(word.end(), at + 1);
    }
    const auto [a, b, c] = numbers;
    const auto certain = [](std::optional<std::int64_t> day) { return DayReadings{day, day}; };
    if (count != (month == 0 ? 3 : 2)) {
        return {};
    }
    if (month != 0) {
        return certain(a > 31 ? day_number(a, month, b) : day_number(b, month, a));
    }
    // Where dates are written with dots, the day comes before the month.
    if (a > 31 || contains(text, ".")) {
        return certain(a > 31 ? day_number(a, b, c) : day_number(c, b, a));
    }
    return {day_number(c, a, b), day_number(c, b, a)};
}

std::optional<double> parse_time_of_day(std::string_view text) {
    std::string plain = lower_case(text);
    // Some systems put a narrow no-break space before PM.
    std::erase_if(plain, [](char c) { return c == ' ' || static_cast<unsigned char>(c) > 127; });
    std::ranges::replace(plain, ',', '.');
    const std::string_view clock = std::string_view(plain).substr(0, plain.find_first_not_of("0123456789:.apm"));
    std::string_view zone = std::string_view(plain).substr(clock.size());
    zone.remove_prefix(zone.starts_with("utc") || zone.starts_with("gmt") ? 3 : 0);
    const std::optional<int> ahead = zone == "z" ? 0 : zone_seconds(zone);
    const bool has_half_days = clock.ends_with("am") || clock.ends_with("pm");
    // The date library's %T uses an unset value where the seconds are missing.
    const std::vector<std::string_view> parts = split(clock.substr(0, clock.size() - (has_half_days ? 2 : 0)), ':');
    if (!ahead || parts.size() < 2 || parts.size() > 3) {
        return std::nullopt;
    }
    const auto hour = parse_unsigned(parts[0]).value_or(24);
    const auto minute = parse_unsigned(parts[1]).value_or(60);
    const double second = parts.size() == 3 ? parse_real(parts[2]).value_or(60) : 0;
    if (hour >= 24 || minute >= 60 || second >= 60) {
        return std::nullopt;
    }
    double seconds = static_cast<double>(hour * 3600 + minute * 60) + second;
    if (has_half_days) {
        // This also takes 0:06 AM and 21:06 PM, which some programs write.
        constexpr double half_day = 12 * 3600;
        seconds = std::fmod(seconds, half_day) + (clock.ends_with("pm") ? half_day : 0);
    }
    return seconds - *ahead;
}

// A trace has a time for each call, and date::from_stream would take many times as long.
std::optional<std::int64_t> parse_time(std::string_view text) {
    const std::array parts{digits_at(text, 0, 4),  digits_at(text, 5, 2),  digits_at(text, 8, 2),
                           digits_at(text, 11, 2), digits_at(text, 14, 2), digits_at(text, 17, 2)};
    const auto [year, month, day, hour, minute, second] = parts;
    if (std::ranges::min(parts) < 0 || year < 1970 || year >= 2200 || hour > 23 || minute > 59 || second > 60) {
        return std::nullopt;
    }
    std::size_t end = std::string_view("2026-05-04T12:00:07").size();
    std::int64_t fraction = 0;
    if (text.substr(end).starts_with('.')) {
        ++end;
        for (std::int64_t place = std::nano::den / 10; end < text.size() && is_digit(text[end]); place /= 10, ++end) {
            fraction += place * (text[end] - '0');
        }
    }
    const std::optional<int> zone = zone_seconds(text.substr(end));
    const date::year_month_day calendar_day = date::year(year) / month / day;
    if (!zone || !calendar_day.ok()) {
        return std::nullopt;
    }
    const std::int64_t hours = date::sys_days(calendar_day).time_since_epoch().count() * 24 + hour;
    return ((hours * 60 + minute) * 60 + second - *zone) * std::nano::den + fraction;
}

std::int64_t from_local_time(std::int64_t shown) {
    const std::time_t seconds = shown / std::nano::den;
    std::tm parts{};
    if (::gmtime_r(&seconds, &parts) == nullptr) {
        return shown;
    }
    parts.tm_isdst = -1;
    return shown + (std::mktime(&parts) - seconds) * std::nano::den;
}

std::string_view TimeWriter::text_of(std::int64_t time) {
    constexpr std::string_view zone = "+00:00";
    const std::int64_t microseconds = (std::clamp<std::int64_t>(time, 0, 230 * limits::longest_time) + 500) / 1000;
    if (const std::int64_t second = microseconds / std::micro::den; second != second_) {
        second_ = second;
        fmt::format_to(text_.data(), "{}T{:02}:{:02}:{:02}", format_day(second / 86'400), second / 3600 % 24,
                       second / 60 % 60, second % 60);
    }
    std::size_t length = 19;
    if (auto fraction = static_cast<std::uint32_t>(microseconds % std::micro::den); fraction != 0) {
        text_[length] = '.';
        for (std::size_t digit = 6; digit > 0; --digit, fraction /= 10) {
            text_[length + digit] = static_cast<char>('0' + fraction % 10);
        }
        length += 7;
    }
    return {text_.data(), length + zone.copy(&text_[length], zone.size())};
}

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
