#pragma once

#include <string>

#include "explore/exploration.h"

namespace iosage::testing {

/// Has every part, each as large as an exploration of 100,000 ranks and files may have it. All names of files and
/// processes contain `name_part`.
explore::Exploration largest_exploration(const std::string& name_part);

} // namespace iosage::testing
