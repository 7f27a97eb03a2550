#pragma once

#include <optional>

#include "detect/finding.h"

namespace iosage::detect {

inline constexpr std::string_view one_stripe_id = "single_stripe";

/// The large shared files that lie on a single storage target, if there are any.
std::optional<Finding> find_one_stripe_files(JobView& job);

} // namespace iosage::detect
