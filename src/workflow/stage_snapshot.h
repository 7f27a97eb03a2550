#pragma once

#include "advise/site.h"
#include "workflow/graph.h"
#include "workflow/snapshot.h"

namespace iosage::workflow {

/// The tasks of each stage that have not failed.
std::vector<std::vector<Index>> tasks_by_stage(const Workflow& workflow);

/// One completed snapshot for each stage, without its predecessors.
std::vector<Snapshot> snapshots_of(const Workflow& workflow, const TaskGraph& graph, const advise::Site& site);

} // namespace iosage::workflow
