#pragma once

#include "explore/view.h"

namespace iosage {

Charts build_charts(const ViewBasis& basis, const CellList& cells, const Timeline& timeline);

} // namespace iosage
