#pragma once

#include "workflow/observed/stage_names.h"

namespace iosage::workflow {

/// The workflow that logs and traces show by themselves.
Workflow assemble(std::vector<ObservedTask> tasks, const std::vector<StagePattern>& patterns);

/// Gives a workflow's tasks the metrics of their logs, and if it has no graph, the one that those show.
/// What finds no task, or several, is named in a warning.
void join_logs(Workflow& workflow, std::vector<ObservedTask> logs);

} // namespace iosage::workflow
