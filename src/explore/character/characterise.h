#pragma once

#include "explore/character/character.h"
#include "explore/dimension.h"

namespace iosage::explore {

/// The aggregate must have times.
Characterisation characterise(const Aggregate& aggregate, const CellList& cells);

} // namespace iosage::explore
