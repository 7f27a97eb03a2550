#include "workflow/analysis.h"

#include <numeric>

#include "workflow/earlier_starts.h"
#include "workflow/graph.h"
#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

/// Each replay takes time in proportion to the workflow, so a large one gets only some.
constexpr std::size_t fewest_replays = 20;
constexpr std::size_t most_replayed_tasks = 2'000'000;

/// The share of each command's time that a remedy takes off, where it is the same for all.
double share_removed(const StageResult& stage, FixEffect fix_effect) {
    const Snapshot& snapshot = stage.snapshot;
    const double io_share = snapshot.number("io_time_ratio").value_or(1);
    if (!stage.judgement.is_determined()) {
        // Whatever it waits for, its computing stays.
        return std::max(snapshot["io_time_ratio"].number, 1 - snapshot["cpu_util_pct"].number / 100);
    }
    switch (fix_effect) {
    case FixEffect::imbalance:
        return snapshot.number("straggler_share")
            .value_or(io_share * (1 - 1 / std::max(1.0, snapshot["io_imbalance_ratio"].number)));
    case FixEffect::stalls:
        return snapshot["stall_share"].number;
    case FixEffect::io_time:
        return io_share;
    default:
        return 1;
    }
}

/// For each of the workflow's tasks.
std::vector<double> saved_by_remedy(const Analysis& analysis, const StageResult& stage, const std::vector<Index>& tasks,
                                    const Rules& rules) {
    std::vector<double> saved(analysis.workflow.tasks.size());
    const BottleneckClass* bottleneck = rules.find(stage.judgement.bottleneck);
    const FixEffect fix_effect = bottleneck == nullptr ? FixEffect::all_time : bottleneck->fix_effect;
    const bool is_whole_stage = analysis.is_from_snapshots || tasks.size() == 1;
    if (fix_effect == FixEffect::stalls && !is_whole_stage) {
        for (const Stall& stall : find_stalls(analysis.workflow, tasks).value_or(std::vector<Stall>())) {
            saved[stall.task] = stall.seconds;
        }
        return saved;
    }
    const double even = stage.task_seconds.value_or(0) / static_cast<double>(std::max<std::size_t>(tasks.size(), 1));
    const double share = std::clamp(share_removed(stage, fix_effect), 0.0, 1.0);
    for (const Index task : tasks) {
        const double command = analysis.workflow.tasks[task].runtime.value_or(0);
        saved[task] =
            fix_effect == FixEffect::imbalance && !is_whole_stage ? std::max(0.0, command - even) : command * share;
    }
    return saved;
}

class Replay {
public:
    Replay(const Analysis& analysis, const TaskGraph& graph) : graph_(graph) {
        for (Index task = 0; task < analysis.starts.size() && analysis.starts_are_recorded; ++task) {
            by_start_.emplace_back(analysis.starts[task], task);
        }
        std::ranges::sort(by_start_, {}, [](const auto& entry) { return entry.first; });
    }

    [[nodiscard]] double seconds(Basis basis, const std::vector<double>& runtimes) const {
        if (basis == Basis::critical_path) {
            return std::ranges::max(graph_.earliest_ends(runtimes));
        }
        if (basis == Basis::task_time) {
            return std::accumulate(runtimes.begin(), runtimes.end(), 0.0);
        }
        Coverage covered;
        for (const auto& [start, task] : by_start_) {
            covered.add(start, start + runtimes[task]);
        }
        return covered.seconds();
    }

private:
    const TaskGraph& graph_;
    std::vector<std::pair<double, Index>> by_start_;
};

/// What the basis loses if each task is so much shorter.
double replayed_saving(const Analysis& analysis, const Replay& replay, std::vector<double> runtimes,
                       const std::vector<double>& saved) {
    std::ranges::transform(runtimes, saved, runtimes.begin(), std::minus());
    return analysis.basis_seconds - replay.seconds(analysis.basis, runtimes);
}

void estimate_overheads(Analysis& analysis, const Replay& replay, const std::vector<double>& runtimes,
                        EarlierStarts& earlier) {
    const auto of_each_task = [&](std::optional<double> Task::* part, double sign = 1) {
        std::vector<double> seconds(runtimes.size());
        std::ranges::transform(analysis.workflow.tasks, seconds.begin(), [&](const Task& task) {
            return task.state == TaskState::failed ? 0 : sign * (task.*part).value_or(0);
        });
        return seconds;
    };
    RunBudget& budget = analysis.budget;
    if (budget.staging.task_seconds) {
        const std::vector<double> saved = of_each_task(&Task::staging_seconds);
        budget.staging.saving_seconds = std::max({budget.staging.seconds.value_or(0), earlier.along_chains(saved),
                                                  replayed_saving(analysis, replay, runtimes, saved)});
    }
    if (budget.queue.task_seconds > 0.1 * analysis.task_seconds.value_or(0)) {
        // The basis has no queue in it, so without a timeline the queue saves what it would add.
        budget.queue.saving_seconds =
            budget.queue.seconds
                ? std::max(*budget.queue.seconds, earlier.along_chains(of_each_task(&Task::queue_seconds)))
                : -replayed_saving(analysis, replay, runtimes, of_each_task(&Task::queue_seconds, -1));
    }
}

} // namespace

std::vector<double> runtimes_of(const Workflow& workflow) {
    std::vector<double> runtimes(workflow.tasks.size());
    std::ranges::transform(workflow.tasks, runtimes.begin(),
                           [](const Task& task) { return task.state == TaskState::failed ? 0 : task.held_seconds(); });
    return runtimes;
}

void estimate_savings(Analysis& analysis, const TaskGraph& graph, const Rules& rules) {
    const std::vector<double> runtimes = runtimes_of(analysis.workflow);
    const Replay replay(analysis, graph);
    analysis.basis = analysis.critical_seconds ? Basis::critical_path : Basis::task_time;
    // A script's order or a lack of cores can hold a run back more than its dependencies do.
    if (analysis.starts_are_recorded &&
        analysis.critical_seconds.value_or(0) < 0.9 * replay.seconds(Basis::timeline, runtimes)) {
        analysis.basis = Basis::timeline;
    }
    analysis.basis_seconds = replay.seconds(analysis.basis, runtimes);
    EarlierStarts earlier(analysis);
    estimate_overheads(analysis, replay, runtimes, earlier);

    const bool is_by_path = analysis.basis == Basis::critical_path;
    const auto weight = [&](Index stage) {
        return (is_by_path ? analysis.stages[stage].critical_seconds : analysis.stages[stage].task_seconds).value_or(0);
    };
    std::vector<Index> order(analysis.stages.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), weight);
    const std::vector<std::vector<Index>> tasks = tasks_by_stage(analysis.workflow);
    const std::size_t replays = std::max(fewest_replays, most_replayed_tasks / runtimes.size());
    double best = 0;
    for (std::size_t place = 0; place < order.size(); ++place) {
        StageResult& stage = analysis.stages[order[place]];
        if (weight(order[place]) == 0) {
            stage.saving_seconds = stage.task_seconds ? std::optional(0.0) : std::nullopt;
        } else if (place < replays) {
            const std::vector<Index>& own = tasks[order[place]];
            const std::vector<double> saved = saved_by_remedy(analysis, stage, own, rules);
            double saving = std::max(0.0, replayed_saving(analysis, replay, runtimes, saved));
            if (analysis.basis == Basis::timeline && !stage.judgement.is_compute_bound()) {
                const bool has_waves = static_cast<double>(own.size()) >= 2 * stage.snapshot["parallelism"].number;
                saving = std::max({saving, earlier.along_chains(saved), has_waves ? earlier.in_waves(saved, own) : 0});
            }
            stage.saving_seconds = std::min(saving, analysis.basis_seconds);
        }
        if (stage.saving_seconds > best) {
            best = stage.saving_seconds.value_or(0);
            analysis.stage_to_fix = order[place];
        }
    }
}

} // namespace iosage::workflow
