#pragma once

#include "base/statistics.h"
#include "base/units.h"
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

/// The steps of that which are about what lies around the commands.
void find_queueing(const Analysis& analysis, Findings& findings);
void find_staging(const Analysis& analysis, Findings& findings);
void find_gaps(const Analysis& analysis, Findings& findings);
void find_short_jobs(const Analysis& analysis, Findings& findings);
void find_idle_cores(const Analysis& analysis, Findings& findings);

/// Those that are about files.
void find_widely_read(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings);
void find_in_outputs(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings);
void find_handed_on(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings);

/// Nextflow asks a scheduler about its jobs every 5 s, so up to twice that around a command is no staging.
inline constexpr double polling_seconds = 10;
/// Less is copied in about a second.
inline constexpr double much_to_stage = 100 * MiB;

/// What a task of the stage moves on average.
inline std::optional<double> bytes_of_a_task(const Snapshot& snapshot) {
    return snapshot.has("aggregate_size_mb")
               ? ratio(snapshot["aggregate_size_mb"].number * MiB, snapshot["num_tasks"].number)
               : std::nullopt;
}

/// Empty unless half of a stage's cores or fewer would do for each of its tasks.
std::optional<double> cores_needed(const StageResult& stage);

/// The size of a task's input files, as far as it is known.
double input_bytes(const Workflow& workflow, const Task& task);

} // namespace iosage::workflow
