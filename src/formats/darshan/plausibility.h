#pragma once

#include "core/profile.h"

namespace iosage::darshan {

/// No call moves more; Linux stops at 2 GiB.
inline constexpr double most_bytes_per_call = 0x1p40;

/// The longest that anything in a job can have taken, with room for clocks that differ.
double longest_seconds(const Job& job);

/// Makes a freshly read Profile keep its promises, with a warning for each repair: ranks lie below the
/// process count, the run time is positive or unknown, and no record holds more than a job could do.
void check_plausibility(Profile& profile, bool process_count_is_known);

} // namespace iosage::darshan
