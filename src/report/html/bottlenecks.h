#pragma once

#include "explore/exploration.h"
#include "report/prose.h"

namespace iosage::html {

/// The exploration's findings, or a line that says that there are none.
void write_bottlenecks(Prose& page, const Exploration& exploration);

} // namespace iosage::html
