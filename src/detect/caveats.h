#pragma once

#include <string>
#include <vector>

#include "detect/observation.h"

namespace iosage::detect {

/// What a reader should know before trusting this job's diagnosis.
std::vector<std::string> find_caveats(const JobView& job);

/// Why the job may have I/O that its input does not show, although no record is missing.
std::vector<std::string> find_blind_spots(const JobView& job);

} // namespace iosage::detect
