#pragma once

#include "workflow/rules.h"
#include "workflow/snapshot_file.h"
#include "workflow/stage_snapshot.h"

namespace iosage::workflow {

struct StageResult {
    /// That of its snapshot in a file, if it has one.
    std::string id;
    Snapshot snapshot;
    Judgement judgement;
    /// Of its class; empty if it has none.
    std::string title;
    std::string remedy;
    /// Its column in the graph.
    Index level = 0;
    std::size_t cached_tasks = 0;
    std::size_t failed_attempts = 0;
    /// Summed over its tasks.
    std::optional<double> task_seconds;
    std::optional<double> queue_seconds;
    std::optional<double> critical_seconds;
    /// The most that its remedy can save, on the analysis's `basis`. Empty if that was not worked out.
    std::optional<double> saving_seconds;
    std::optional<Index> slowest_task;
};

/// What passes from one stage to another.
struct StageLink {
    Index from = 0;
    Index to = 0;
    std::optional<double> bytes;
    bool is_critical = false;
};

/// Something that no single stage shows.
struct WorkflowFinding {
    std::string kind;
    std::string title;
    std::vector<Index> stages;
    std::vector<std::string> files;
    std::string explanation;
    std::string remedy;
    std::optional<double> seconds{};
    std::optional<double> bytes{};
};

/// What a saving is taken off.
enum class Basis : std::uint8_t { critical_path, timeline, task_time };
inline constexpr std::array<std::string_view, 3> basis_names{"critical_path", "timeline", "task_time"};

constexpr std::string_view words_for(Basis basis) {
    return std::array{"the critical path", "the time in which tasks run",
                      "all task time"}[static_cast<std::size_t>(basis)];
}

struct Analysis {
    Workflow workflow;
    /// False for snapshots of several runs, which are only judged one by one.
    bool is_one_run = true;
    /// Each of the workflow's tasks stands for a whole stage.
    bool is_from_snapshots = false;
    std::vector<StageResult> stages;
    std::vector<StageLink> links;
    /// Each task's, from the start of the run: as recorded, or else as early as its parents allow.
    std::vector<double> starts;
    bool starts_are_recorded = false;
    std::optional<double> makespan;
    std::optional<double> task_seconds;
    std::vector<Index> critical_path;
    std::optional<double> critical_seconds;
    Basis basis = Basis::task_time;
    double basis_seconds = 0;
    /// The one with the most task time, and the one with the greatest saving.
    std::optional<Index> costliest_stage;
    std::optional<Index> stage_to_fix;
    std::vector<WorkflowFinding> findings;
};

struct TaskCounts {
    /// With the cached ones. Empty if snapshots do not say.
    std::optional<double> done;
    double cached = 0;
    double failed = 0;
};
TaskCounts count_tasks(const Analysis& analysis);

constexpr std::string_view name_of(TaskState state) {
    return std::array{"done", "cached", "failed"}[static_cast<std::size_t>(state)];
}

Analysis analyse(Workflow workflow, const advise::Site& site, const Rules& rules);

/// `workflow` has only its name, source and format.
Analysis analyse(Workflow workflow, std::vector<StoredSnapshot> snapshots, const Rules& rules);

/// Sets the basis, and the savings of the stages that weigh most in it, by replaying the run with each one fixed.
void estimate_savings(Analysis& analysis, const TaskGraph& graph, const Rules& rules);

/// 0 for a task that failed or has none.
std::vector<double> runtimes_of(const Workflow& workflow);

} // namespace iosage::workflow
