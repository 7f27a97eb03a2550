#pragma once

#include "explore/view.h"

namespace iosage::explore {

Charts build_charts(const ViewBasis& basis, const CellList& cells, const Timeline& timeline);

} // namespace iosage::explore
