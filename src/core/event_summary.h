#pragma once

#include <cstdint>

#include "core/events.h"

namespace iosage::inline core {

/// A trace's totals. Apart from `events` and the span, they are of POSIX and STDIO calls.
struct EventSummary {
    std::int64_t events = 0;
    std::int64_t reads = 0;
    std::int64_t writes = 0;
    std::int64_t other_calls = 0;
    std::int64_t bytes_read = 0;
    std::int64_t bytes_written = 0;
    Nanoseconds read_time = 0;
    Nanoseconds write_time = 0;
    Nanoseconds other_time = 0;
    Nanoseconds first_start = INT64_MAX;
    Nanoseconds last_end = INT64_MIN;

    [[nodiscard]] double span_seconds() const { return events > 0 ? to_seconds(last_end - first_start) : 0; }
};

/// Stops at the greatest value, which only a damaged trace reaches.
inline void add_up(std::int64_t& sum, std::int64_t part) {
    if (__builtin_add_overflow(sum, part, &sum)) {
        sum = INT64_MAX;
    }
}

} // namespace iosage::inline core
