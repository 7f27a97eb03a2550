#pragma once

#include "common/fleet_builder.h"

namespace iosage::testing {

/// The job's files that lie on the slow target on a slow day.
std::int64_t count_slow_files(const PlantedJob& job);

} // namespace iosage::testing
