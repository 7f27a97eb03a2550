#include "workflow/analysis.h"

#include <cmath>

#include "base/statistics.h"

namespace iosage::workflow {
namespace {

/// A task's times from the start of the run, within the run.
struct Stay {
    double submit = 0;
    double start = 0;
    double end = 0;
    /// The part from its start to its end that is staging.
    double staging_share = 0;
    bool has_failed = false;
};

std::vector<Stay> stays_of(const Analysis& analysis, double length) {
    const std::vector<Task>& tasks = analysis.workflow.tasks;
    std::vector<Stay> stays;
    stays.reserve(tasks.size());
    const auto within = [&](double time) { return std::clamp(time, 0.0, length); };
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        if (const Task& task = tasks[index]; task.start) {
            const double start = analysis.starts[index];
            stays.push_back(
                {within(start - task.queue_seconds.value_or(0)), within(start), within(start + task.held_seconds()),
                 share_of(task.staging_seconds.value_or(0), task.held_seconds()), task.state == TaskState::failed});
        }
    }
    return stays;
}

/// The input does not say whether staging comes before or after a command. So each task's share of the run is split as
/// its own time is.
double staging_seconds_of(const std::vector<Stay>& stays) {
    std::vector<Interval> intervals;
    std::ranges::transform(stays, std::back_inserter(intervals), [](const Stay& stay) {
        return Interval{stay.start, stay.has_failed ? stay.start : stay.end};
    });
    const std::vector<double> shares = shared_seconds(intervals);
    double seconds = 0;
    for (std::size_t index = 0; index < stays.size(); ++index) {
        seconds += shares[index] * stays[index].staging_share;
    }
    return seconds;
}

void share_out_timeline(Analysis& analysis, double length) {
    RunBudget& budget = analysis.budget;
    std::vector<Stay> stays = stays_of(analysis, length);
    std::ranges::sort(stays, {}, &Stay::start);
    Coverage working;
    Coverage running;
    for (const Stay& stay : stays) {
        running.add(stay.start, stay.end);
        if (!stay.has_failed) {
            working.add(stay.start, stay.end);
        }
    }
    // To the millisecond, which undoes the rounding of the shares.
    const double staging = budget.staging.task_seconds
                               ? std::clamp(std::round(staging_seconds_of(stays) * 1e3) / 1e3, 0.0, working.seconds())
                               : 0;
    budget.command.seconds = working.seconds() - staging;
    budget.staging.seconds = budget.staging.task_seconds ? std::optional(staging) : std::nullopt;
    budget.failed_attempts.seconds = std::max(0.0, running.seconds() - working.seconds());
    double occupied = running.seconds();
    if (budget.queue.task_seconds) {
        std::ranges::sort(stays, {}, &Stay::submit);
        Coverage submitted;
        for (const Stay& stay : stays) {
            submitted.add(stay.submit, stay.end);
        }
        occupied = submitted.seconds();
        budget.queue.seconds = std::max(0.0, occupied - running.seconds());
    }
    budget.gaps.seconds = std::max(0.0, length - occupied);
}

} // namespace

void account_for_run(Analysis& analysis) {
    RunBudget& budget = analysis.budget;
    budget.command.task_seconds = analysis.task_seconds;
    for (const StageResult& stage : analysis.stages) {
        add_known(budget.queue.task_seconds, stage.queue_seconds);
        add_known(budget.staging.task_seconds, stage.staging_seconds);
        add_known(budget.failed_attempts.task_seconds, stage.failed_seconds);
    }
    if (!analysis.makespan) {
        return;
    }
    if (analysis.starts_are_recorded) {
        share_out_timeline(analysis, *analysis.makespan);
    } else if (analysis.critical_seconds && analysis.critical_seconds <= analysis.makespan) {
        budget.command.seconds = analysis.critical_seconds;
        budget.unexplained.seconds = *analysis.makespan - *analysis.critical_seconds;
    }
}

} // namespace iosage::workflow
