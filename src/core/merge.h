#pragma once

#include <string>
#include <vector>

#include "core/profile.h"

namespace iosage::inline core {

/// Joins the logs of a job's processes into one job. Logs become ranks in the order they started, and
/// timestamps count from the first start. Heatmaps are left out, since their bins do not line up.
Profile merge_profiles(std::vector<Profile> parts, std::string source);

} // namespace iosage::inline core
