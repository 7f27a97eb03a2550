#pragma once

#include <map>

#include "workflow/observed/stage_names.h"

namespace iosage::workflow {

/// The workflow that logs and traces show by themselves.
Workflow assemble(std::vector<ObservedTask> tasks, const std::vector<StagePattern>& patterns);

/// Gives a workflow's tasks the metrics of their logs, and if it has no graph, the one that those show.
/// What finds no task, or several, is named in a warning.
void join_logs(Workflow& workflow, std::vector<ObservedTask> logs, std::span<const FileAccess> engine_writes = {});

/// The end and the start of the Snakemake job that a traced command belongs to.
using JobKey = std::pair<double, double>;
inline JobKey key_of_job(const ObservedTask& observed) {
    return {observed.job.last, observed.job.first};
}

/// The benchmark of each job in a trace of Snakemake: it is written as the job ends, and states how long that took.
std::map<JobKey, Index> match_benchmarked_jobs(const Workflow& workflow, std::span<const ObservedTask> traced,
                                               std::span<const FileAccess> engine_writes);

} // namespace iosage::workflow
