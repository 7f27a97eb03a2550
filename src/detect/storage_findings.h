#pragma once

#include <optional>
#include <vector>

#include "detect/finding.h"

namespace iosage::detect {

inline constexpr std::string_view one_stripe_id = "single_stripe";

/// The large shared files that lie on a single storage target, if there are any.
std::optional<Finding> find_one_stripe_files(JobView& job);

inline constexpr std::string_view slow_target_id = "slow_storage_target";

/// Storage targets whose files are far slower than similar files on other targets, beyond what chance explains.
std::vector<Finding> find_slow_targets(JobView& job);

} // namespace iosage::detect
