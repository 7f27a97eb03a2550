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
    /// False if it is too short, or none of its tasks finished.
    bool is_judged = true;
    /// Its column in the graph.
    Index level = 0;
    std::size_t cached_tasks = 0;
    std::size_t failed_attempts = 0;
    /// Summed over its tasks.
    std::optional<double> task_seconds;
    std::optional<double> queue_seconds;
    std::optional<double> staging_seconds;
    std::optional<double> failed_seconds;
    std::optional<double> critical_seconds;
    /// The fewest that any of its tasks was given.
    std::optional<double> cores;
    /// How many its tasks keep busy on average, and how many the busiest of them does.
    std::optional<double> busy_cores;
    std::optional<double> most_busy_cores;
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
    /// What its remedy can take off the run, if that was worked out. `seconds` may be a sum over tasks.
    std::optional<double> saving_seconds{};
    /// False if it shows where time is lost, but not why.
    bool is_explained = true;
};

/// Each figure is empty if the input does not show it.
struct BudgetPart {
    /// Of the run's own time.
    std::optional<double> seconds;
    /// Summed over the tasks.
    std::optional<double> task_seconds;
    /// What the run would save without it.
    std::optional<double> saving_seconds;
};

/// Where a run's time goes. The parts' `seconds` add up to the makespan: a moment counts for the tasks that run in it,
/// else for failed attempts, else for the queue, and else it is a gap.
struct RunBudget {
    BudgetPart queue;
    BudgetPart staging;
    BudgetPart command;
    BudgetPart failed_attempts;
    BudgetPart gaps;
    /// Without start times, all that is not on the critical path.
    BudgetPart unexplained;
};

/// Time that a stage's remedy or a finding's can save.
struct Gain {
    std::optional<Index> stage{};
    std::optional<std::size_t> finding{};
    double seconds = 0;
    bool is_explained = true;
};

/// A smaller share of a run is lost in the noise between two runs.
inline constexpr double least_gain = 0.05;

/// A change as the engine's own setting.
struct EngineSetting {
    /// As the engine calls it: "scratch", "shadow".
    std::string name;
    std::vector<Index> stages{};
    /// What it answers. Without one, that is its stage's own bottleneck.
    std::optional<std::size_t> finding{};
    std::string file{};
    std::string snippet{};
    /// For the engine's command line; empty if it needs none.
    std::string options{};
    /// What must hold, and the input does not show. It continues "Only if".
    std::string condition{};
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
    /// The stages' names as prose and tables give them: short where that leaves no two alike.
    std::vector<std::string> labels;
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
    RunBudget budget;
    /// The one with the most task time. And the first with a notable gain, or else the one with the greatest saving.
    std::optional<Index> costliest_stage;
    std::optional<Index> stage_to_fix;
    std::vector<WorkflowFinding> findings;
    /// The greatest first.
    std::vector<Gain> gains;
    std::vector<EngineSetting> settings;
};

inline void add_known(std::optional<double>& sum, std::optional<double> part) {
    sum = part ? sum.value_or(0) + *part : sum;
}

/// Nextflow puts the nested workflows before a process's name. These keep only as many as tell the names apart.
std::vector<std::string> short_names(const std::vector<std::string>& names);
/// "a, b and c", or "a, b, c and 9 more stages".
std::string labels_in_words(const Analysis& analysis, std::span<const Index> stages);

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

/// Sets the budget. It needs the tasks' places in time.
void account_for_run(Analysis& analysis);

/// Sets the gains. It needs the savings and the findings.
void rank_gains(Analysis& analysis);

/// With the staging. 0 for a task that failed or has none.
std::vector<double> runtimes_of(const Workflow& workflow);

} // namespace iosage::workflow
