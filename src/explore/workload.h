#pragma once

#include "explore/dimension.h"

namespace iosage::explore {

/// What the chosen calls come to, and who made them.
Workload describe_workload(const Aggregate& aggregate, const CellList& cells);

} // namespace iosage::explore
