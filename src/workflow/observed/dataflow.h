#pragma once

#include <span>

#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

/// Gives each task its inputs, its outputs, and as parents those that wrote what it read. A file that is written
/// anew is another file from then on. The graph has no cycle.
std::vector<File> derive_dataflow(std::span<ObservedTask> tasks);

} // namespace iosage::workflow
