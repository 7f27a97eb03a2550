#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/limits.h"
#include "core/events.h"

/// Arithmetic on a trace's numbers that stays within the limits of base/limits.h, whatever they are.
namespace iosage::recorder {

/// What is not a number counts as 0.
inline Nanoseconds bounded_time(double seconds) {
    const double time = std::min(seconds, to_seconds(limits::longest_time)) * nanoseconds_per_second;
    return time > 0 ? std::llrint(time) : 0;
}

inline std::int64_t bounded_size(std::int64_t count, std::int64_t item_bytes = 1) {
    std::int64_t bytes = 0;
    if (count <= 0 || item_bytes <= 0) {
        return 0;
    }
    return __builtin_mul_overflow(count, item_bytes, &bytes) ? limits::largest_transfer
                                                             : std::min(bytes, limits::largest_transfer);
}

/// `base + count * step`; unknown if one of them is, or if no file is that large.
inline std::int64_t bounded_offset(std::int64_t base, std::int64_t count, std::int64_t step) {
    constexpr std::int64_t farthest = std::int64_t{1} << 60;
    std::int64_t offset = 0;
    if (base == unknown_offset || count == unknown_offset || step == unknown_offset ||
        __builtin_mul_overflow(count, step, &offset) || __builtin_add_overflow(base, offset, &offset)) {
        return unknown_offset;
    }
    return offset >= -farthest && offset <= farthest ? offset : unknown_offset;
}

} // namespace iosage::recorder
