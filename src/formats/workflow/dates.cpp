#include "formats/workflow/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/calendar.h"
#include "base/text.h"
#include "formats/workflow/cells.h"

namespace iosage::workflow {
namespace {

constexpr std::string_view digits = "0123456789";

/// The day with the month first and with the day first. They are the same where the text leaves no doubt.
using Days = std::array<std::optional<double>, 2>;

std::optional<double> day_number(unsigned year, unsigned month, unsigned day) {
    const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year < 100 ? year + 2000 : year)),
                                           std::chrono::month(month), std::chrono::day(day));
    if (month > 12 || day > 31 || !date.ok()) {
        return std::nullopt;
    }
    return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// 0 for other words.
unsigned month_named(std::string_view word) {
    const std::size_t at =
        std::string_view("jan feb mar apr may jun jul aug sep oct nov dec ").find(lower_case(word.substr(0, 3)) + ' ');
    return at % 4 == 0 ? static_cast<unsigned>(at / 4 + 1) : 0;
}

Days parse_days(std::string_view text) {
    std::array<unsigned, 3> parts{};
    std::size_t count = 0;
    unsigned month = 0;
    for (const auto* at = text.begin(); at != text.end();) {
        const auto* end = std::find_if_not(at, text.end(), is_digit(*at) ? is_digit : is_letter);
        if (is_digit(*at) && (count == parts.size() || end - at > 4)) {
            return {};
        }
        if (is_digit(*at)) {
            parts[count++] = static_cast<unsigned>(parse_unsigned({at, end}).value_or(0));
        } else if (end - at >= 3) {
            month = std::max(month, month_named({at, end}));
        }
        at = std::max(end, at + 1);
    }
    const auto [a, b, c] = parts;
    const auto certain = [](std::optional<double> day) { return Days{day, day}; };
    if (count != (month == 0 ? 3 : 2)) {
        return {};
    }
    if (month != 0) {
        return certain(a > 31 ? day_number(a, month, b) : day_number(b, month, a));
    }
    if (a > 31 || contains(text, ".")) {
        return certain(a > 31 ? day_number(a, b, c) : day_number(c, b, a));
    }
    return {day_number(c, a, b), day_number(c, b, a)};
}

/// The seconds by which "Z", "+0100" or "-10:00" is ahead of UTC.
std::optional<double> parse_zone(std::string zone) {
    if (zone.starts_with("utc") || zone.starts_with("gmt")) {
        zone.erase(0, 3);
    }
    if (zone.empty() || zone == "z") {
        return 0;
    }
    std::erase(zone, ':');
    const std::optional<std::uint64_t> number = parse_unsigned(zone.substr(1));
    if (!number || zone.size() > 5 || (zone[0] != '+' && zone[0] != '-')) {
        return std::nullopt;
    }
    const std::uint64_t minutes = zone.size() <= 3 ? *number * 60 : *number / 100 * 60 + *number % 100;
    return static_cast<double>(minutes) * (zone[0] == '-' ? -60 : 60);
}

/// The seconds after midnight in "21:06", "9:06:07 PM" or "21:06:07.625+01:00".
std::optional<double> parse_time_of_day(std::string_view text) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789:.,"), text.size());
    const std::vector<std::string_view> parts = split(text.substr(0, end), ':');
    if (parts.size() < 2 || parts.size() > 3) {
        return std::nullopt;
    }
    std::uint64_t hours = parse_unsigned(parts[0]).value_or(24);
    const std::uint64_t minutes = parse_unsigned(parts[1]).value_or(60);
    const double seconds = parts.size() == 3 ? parse_decimal(parts[2]).value_or(61) : 0;
    if (hours > 23 || minutes > 59 || seconds >= 61) {
        return std::nullopt;
    }
    std::string rest = lower_case(text.substr(end));
    std::erase_if(rest, [](char c) { return c == ' ' || static_cast<unsigned char>(c) > 127; });
    if (rest.starts_with("am") || rest.starts_with("pm")) {
        hours = hours % 12 + (rest[0] == 'p' ? 12 : 0);
        rest.erase(0, 2);
    }
    const std::optional<double> zone = parse_zone(rest);
    return zone ? std::optional(static_cast<double>(hours * 3600 + minutes * 60) + seconds - *zone) : std::nullopt;
}

/// "20200401T035043+0000".
bool is_compact(std::string_view text) {
    return text.size() >= 15 && text.find_first_not_of(digits) == 8 && text[8] == 'T' &&
           text.find_first_not_of(digits, 9) >= 15;
}

/// So that all notations of one time give the same number.
double to_microsecond(double seconds) {
    return std::round(seconds * 1e6) / 1e6;
}

} // namespace

std::optional<double> DateReader::read(std::string_view text) {
    if (is_compact(text)) {
        return read(fmt::format("{}-{}-{}:{}:{}", text.substr(0, 4), text.substr(4, 2), text.substr(6, 5),
                                text.substr(11, 2), text.substr(13)));
    }
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) {
        if (const Days days = parse_days(text); days[0] || days[1]) {
            return note_damage(text);
        }
        const std::optional<double> number = parse_decimal(text);
        return number ? read_number(text, *number) : std::nullopt;
    }
    const std::size_t clock = text.substr(0, colon).find_last_not_of(digits) + 1;
    if (clock == 0) {
        return parse_elapsed(text) || parse_time_of_day(text) ? std::optional(note_damage(text)) : std::nullopt;
    }
    const Days days = parse_days(text.substr(0, clock));
    const std::optional<double> time = parse_time_of_day(text.substr(clock));
    const std::size_t own = order_ == Order::day_first ? 1 : 0;
    // A day that is valid only the other way round is noted, so that the file is read again.
    const std::optional<double> day = days[own] || order_ == Order::day_first ? days[own] : days[1];
    if (!day || !time) {
        return std::nullopt;
    }
    for (std::size_t order = 0; order < ranges_.size(); ++order) {
        Range& range = ranges_[order];
        const double candidate = days[order].value_or(*day);
        range = {std::min(range.first, candidate), std::max(range.last, candidate), range.valid && days[order]};
    }
    (text.substr(colon + 1, 3).ends_with(':') ? saw_seconds_ : saw_minutes_) = true;
    return to_microsecond(*day * seconds_per_day + *time);
}

std::optional<double> DateReader::read_number(std::string_view text, double number) {
    // 1.61489E+12 is hours away from the time that it was.
    constexpr std::size_t characters_to_the_second = 11;
    if (text.find_first_of("eE") < characters_to_the_second) {
        return note_damage(text);
    }
    // Spreadsheets count days from 1900; these are the years 1995 to 2091.
    constexpr double day_of_1970 = 25'569;
    if (number > 35'000 && number < 70'000 && number != std::floor(number)) {
        return std::round((number - day_of_1970) * seconds_per_day * 1000) / 1000;
    }
    return to_microsecond(number / 1000);
}

double DateReader::note_damage(std::string_view text) {
    if (damaged_.empty()) {
        damaged_ = text;
    }
    return 0;
}

bool DateReader::day_comes_first() const {
    const auto& [month_first, day_first] = ranges_;
    return !month_first.valid ||
           (day_first.valid && day_first.last - day_first.first < month_first.last - month_first.first);
}

} // namespace iosage::workflow
