#pragma once

#include <string>
#include <vector>

#include "detect/observation.h"

namespace iosage::detect {

/// What a reader should know before trusting this job's diagnosis.
std::vector<std::string> find_caveats(const JobView& job);

/// Threads' times add up, and a shared file's slowest rank differs from file to file.
bool io_time_exceeds_run(const JobView& job);

} // namespace iosage::detect
