#include "workflow/analysis.h"

#include <numeric>

#include "workflow/graph.h"

namespace iosage::workflow {
namespace {

/// Each replay takes time in proportion to the workflow, so a large one gets only some.
constexpr std::size_t fewest_replays = 20;
constexpr std::size_t most_replayed_tasks = 2'000'000;

void apply_fix(const Analysis& analysis, const StageResult& stage, const std::vector<Index>& tasks, const Rules& rules,
               std::vector<double>& runtimes) {
    const BottleneckClass* bottleneck = rules.find(stage.judgement.bottleneck);
    const FixEffect fix_effect = bottleneck == nullptr ? FixEffect::all_time : bottleneck->fix_effect;
    const Snapshot& snapshot = stage.snapshot;
    const double io_share = snapshot.number("io_time_ratio").value_or(1);
    const double even = stage.task_seconds.value_or(0) / static_cast<double>(std::max<std::size_t>(tasks.size(), 1));
    const double waiting = snapshot.number("straggler_share")
                               .value_or(io_share * (1 - 1 / std::max(1.0, snapshot["io_imbalance_ratio"].number)));
    for (const Index task : tasks) {
        const bool is_whole_stage = analysis.is_from_snapshots || tasks.size() == 1;
        if (fix_effect == FixEffect::imbalance) {
            runtimes[task] = is_whole_stage ? runtimes[task] * (1 - waiting) : std::min(runtimes[task], even);
        } else {
            runtimes[task] *= fix_effect == FixEffect::io_time ? std::max(0.0, 1 - io_share) : 0;
        }
    }
}

class Replay {
public:
    Replay(const Analysis& analysis, const TaskGraph& graph)
        : analysis_(analysis), graph_(graph), by_start_(analysis.starts.size()) {
        std::iota(by_start_.begin(), by_start_.end(), 0);
        if (analysis.starts_are_recorded) {
            std::ranges::sort(by_start_, {}, [&](Index task) { return analysis.starts[task]; });
        }
    }

    [[nodiscard]] double seconds(Basis basis, const std::vector<double>& runtimes) const {
        if (basis == Basis::critical_path) {
            return std::ranges::max(graph_.earliest_ends(runtimes));
        }
        if (basis == Basis::task_time) {
            return std::accumulate(runtimes.begin(), runtimes.end(), 0.0);
        }
        std::vector<Interval> intervals(by_start_.size());
        std::ranges::transform(by_start_, intervals.begin(), [&](Index task) {
            return Interval{analysis_.starts[task], analysis_.starts[task] + runtimes[task]};
        });
        return covered_seconds(intervals);
    }

private:
    const Analysis& analysis_;
    const TaskGraph& graph_;
    std::vector<Index> by_start_;
};

} // namespace

std::vector<double> runtimes_of(const Workflow& workflow) {
    std::vector<double> runtimes(workflow.tasks.size());
    std::ranges::transform(workflow.tasks, runtimes.begin(), [](const Task& task) {
        return task.state == TaskState::failed ? 0 : task.runtime.value_or(0);
    });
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
            std::vector<double> fixed = runtimes;
            apply_fix(analysis, stage, tasks[order[place]], rules, fixed);
            stage.saving_seconds = std::max(0.0, analysis.basis_seconds - replay.seconds(analysis.basis, fixed));
        }
        if (stage.saving_seconds > best) {
            best = stage.saving_seconds.value_or(0);
            analysis.stage_to_fix = order[place];
        }
    }
}

} // namespace iosage::workflow
