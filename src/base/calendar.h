#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"

/// Every notation of dates and times. Days, and times in whole nanoseconds, count from 1970-01-01 in UTC.
namespace iosage::inline base {

inline constexpr double seconds_per_day = 86'400;

/// Of a Unix time. One that no clock could have shown falls on the first or last day of the years 1970 to 9999.
std::int64_t day_of(double time);
/// "2026-03-09".
std::string format_day(std::int64_t day);
std::optional<std::int64_t> parse_day(std::string_view text);

int year_of(std::int64_t day);
std::int64_t monday_before(std::int64_t day);
std::int64_t first_of_month(std::int64_t day);

/// The same day twice where the text leaves no doubt. A reading that gives no valid date is empty.
struct DayReadings {
    std::optional<std::int64_t> month_first;
    std::optional<std::int64_t> day_first;
};

/// "2021-03-04", "4 Mar 21", "04.03.2021", or the ambiguous "3/4/2021".
DayReadings parse_any_day(std::string_view text);
/// The seconds after midnight in "21:06", "9:06:07 PM" or "21:06:07.625+01:00".
std::optional<double> parse_time_of_day(std::string_view text);

/// From 1970 to the year 2200, so that differences cannot overflow.
constexpr bool is_plausible_time(std::int64_t time) {
    return time >= 0 && time < 230 * limits::longest_time;
}

/// "2026-05-04T12:00:07.250031+00:00", or with slashes, a blank, a Z or no zone, which stands for UTC.
std::optional<std::int64_t> parse_time(std::string_view text);
/// Of a time that names no zone, as this machine's clock would show it.
std::int64_t from_local_time(std::int64_t shown);

/// Writes times as `parse_time` reads them, to the nearest microsecond, and without a fraction if that is 0.
class TimeWriter {
public:
    /// The view is valid until the next call.
    std::string_view text_of(std::int64_t time);

private:
    std::int64_t second_ = -1;
    std::array<char, 33> text_{};
};

/// The seconds in "90", "1.5h", "10 min", or as Slurm prints them in "2:30", "1:00:00" and "1-12:00:00".
std::optional<double> parse_duration(std::string_view text);

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace iosage::inline base
