#pragma once

#include "workflow/analysis.h"

namespace iosage::workflow {

/// Warns of metrics that are missing or contradict each other.
void add_caveats(Analysis& analysis);

} // namespace iosage::workflow
