#pragma once

#include "workflow/analysis.h"

namespace iosage::workflow {

using Findings = std::vector<WorkflowFinding>;

/// Who makes a file, and who uses it.
struct FileFlow {
    std::optional<Index> writer;
    /// Tasks other than its writer.
    std::size_t readers = 0;
    bool is_read_by_writer = false;
};

/// Needs all else of the analysis. Those about time come first.
Findings find_across_stages(const Analysis& analysis, const std::vector<FileFlow>& flows);

/// The two steps of that which are about files.
void find_widely_read(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings);
void find_in_outputs(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings);

/// The size of a task's input files, as far as it is known.
double input_bytes(const Workflow& workflow, const Task& task);

} // namespace iosage::workflow
