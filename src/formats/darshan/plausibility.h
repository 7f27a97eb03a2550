#pragma once

#include "core/profile.h"

namespace iosage::darshan {

/// Makes a freshly read Profile keep its promises, with a warning for each repair: ranks lie below the
/// process count, the run time is positive or unknown, and no record holds more than a job could do.
void check_plausibility(Profile& profile, bool process_count_is_known);

} // namespace iosage::darshan
