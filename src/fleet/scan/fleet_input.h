#pragma once

#include <memory>

#include "fleet/store.h"

namespace iosage::fleet {

/// A store for reading, or one in memory with the rows of a table of jobs.
std::unique_ptr<Store> open_fleet(const std::string& path);

} // namespace iosage::fleet
