#pragma once

#include "base/limits.h"
#include "core/events.h"

namespace iosage::syscalls {

/// From 1970 to the year 2200, so that differences cannot overflow.
constexpr bool is_plausible_time(Nanoseconds time) {
    return time >= 0 && time < 230 * limits::longest_time;
}

/// "2026-05-04T12:00:07.250031+00:00", or with slashes, a blank, a Z or no zone, which stands for UTC.
std::optional<Nanoseconds> parse_time(std::string_view text);

/// Writes times in that form, to the nearest microsecond, and without a fraction if that is 0.
class TimeWriter {
public:
    /// The view is valid until the next call.
    std::string_view text_of(Nanoseconds time);

private:
    std::int64_t second_ = -1;
    std::array<char, 33> text_{};
};

} // namespace iosage::syscalls
