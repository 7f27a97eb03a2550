#pragma once

#include "workflow/analysis.h"
#include "workflow/file_flow.h"

namespace iosage::workflow {

/// Needs all else of the analysis. Those about time come first.
std::vector<WorkflowFinding> find_across_stages(const Analysis& analysis, const std::vector<FileFlow>& flows);

/// The part of those that is about files.
std::vector<WorkflowFinding> find_in_files(const Analysis& analysis, const std::vector<FileFlow>& flows);

} // namespace iosage::workflow
