#pragma once

#include <vector>

#include "detect/finding.h"

namespace iosage::detect {

inline constexpr std::string_view slow_target_id = "slow_storage_target";

/// Storage targets whose files are far slower than similar files on other targets, beyond what chance explains.
std::vector<Finding> find_slow_targets(JobView& job);

} // namespace iosage::detect
