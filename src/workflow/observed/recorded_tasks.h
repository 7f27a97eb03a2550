#pragma once

#include "core/profile.h"
#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

/// A Darshan log's job as one task. Its times are Unix times.
ObservedTask task_of_log(const Profile& profile);

struct TracedTasks {
    /// Their times are Unix times, if the trace has those.
    std::vector<ObservedTask> tasks;
    std::string command;
    std::vector<std::string> warnings;
    /// The files that Snakemake wrote itself, such as benchmarks. Empty unless it ran in the trace.
    std::vector<FileAccess> engine_writes{};
    /// Of a trace of Snakemake, which takes seconds to start before its first job does.
    std::optional<double> engine_seconds{};
};

/// Each command that a script ran is a task, with all the processes that it started. A trace that does not show
/// who started whom is one task, or one for each process if those run different programs.
/// With `is_whole_workflow`, any program at the top counts as a script if it starts several others.
TracedTasks tasks_of_trace(const Trace& trace, bool is_whole_workflow, unsigned threads);

} // namespace iosage::workflow
