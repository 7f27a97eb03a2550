#include "formats/workflow/dates.h"

#include <fmt/format.h>

#include <cmath>

#include "base/calendar.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/workflow/cells.h"

namespace iosage::workflow {
namespace {

constexpr std::string_view digits = "0123456789";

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

std::string DatePlan::ambiguity_warning(std::string_view source) const {
    return fmt::format("start times are left out, because \"{}\" in {} could have the day or the month first; write "
                       "its dates with the year first, as in 2021-03-04 21:06:07",
                       printable(ambiguous.substr(0, 80)), printable(base_name(source)));
}

std::optional<double> DateReader::read(std::string_view text) {
    // Nearly all dates are such, and this is the fast way.
    if (const std::optional<std::int64_t> time = parse_time(text)) {
        note_shift(0);
        saw_seconds_ = true;
        const std::int64_t microseconds = (*time + 500) / 1000;
        return static_cast<double>(microseconds) / 1e6;
    }
    if (is_compact(text)) {
        return read(fmt::format("{}-{}-{}:{}:{}", text.substr(0, 4), text.substr(4, 2), text.substr(6, 5),
                                text.substr(11, 2), text.substr(13)));
    }
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) {
        if (const DayReadings days = parse_any_day(text); days.month_first || days.day_first) {
            return note_damage(text);
        }
        const std::optional<double> number = parse_decimal(text);
        return number ? read_number(text, *number) : std::nullopt;
    }
    const std::size_t clock = text.substr(0, colon).find_last_not_of(digits) + 1;
    if (clock == 0) {
        return parse_elapsed(text) || parse_time_of_day(text) ? std::optional(note_damage(text)) : std::nullopt;
    }
    const std::optional<std::int64_t> day = read_day(text, clock);
    const std::optional<double> time = parse_time_of_day(text.substr(clock));
    if (!day || !time) {
        return std::nullopt;
    }
    (text.substr(colon + 1, 3).ends_with(':') ? saw_seconds_ : saw_minutes_) = true;
    return to_microsecond(static_cast<double>(*day) * seconds_per_day + *time);
}

std::optional<std::int64_t> DateReader::read_day(std::string_view text, std::size_t length) {
    const auto [month_first, day_first] = parse_any_day(text.substr(0, length));
    if (month_first && day_first) {
        note_shift(*day_first - *month_first);
        if (ambiguous_.empty() && month_first != day_first) {
            ambiguous_ = text;
        }
    } else if (month_first || day_first) {
        (month_first ? may_be_day_first_ : may_be_month_first_) = false;
    }
    // A date that is valid only with the day first has the file read again.
    return is_day_first_ || !month_first ? day_first : month_first;
}

void DateReader::note_shift(std::int64_t days) {
    order_matters_ = order_matters_ || shift_.value_or(days) != days;
    shift_ = days;
}

std::optional<double> DateReader::read_number(std::string_view text, double number) {
    // 1.61489E+12 is hours away from the time that it was.
    constexpr std::size_t characters_to_the_second = 11;
    if (text.find_first_of("eE") < characters_to_the_second) {
        return note_damage(text);
    }
    // Nextflow has 0 for what has not happened.
    if (number > 0) {
        note_shift(0);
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

DatePlan DateReader::fitting_plan() const {
    return {.is_day_first = !may_be_month_first_,
            .is_to_the_minute = saw_minutes_ && !saw_seconds_,
            .damaged = damaged_,
            .ambiguous = may_be_month_first_ && may_be_day_first_ && order_matters_ ? ambiguous_ : ""};
}

} // namespace iosage::workflow
