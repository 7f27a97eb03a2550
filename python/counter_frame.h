#pragma once

#include "core/profile.h"
#include "python/frame.h"

namespace iosage::python {

/// A row for each record, with the counters that `dump` prints. Lustre has a row for each stripe, and the heat map
/// one for each bin.
Frame counter_frame(const Profile& profile, Module module);

} // namespace iosage::python
