#include "workflow/stalls.h"

#include <algorithm>

#include "base/units.h"

namespace iosage::workflow {
namespace {

double bytes_moved(const Task& task) {
    return task.bytes_read.value_or(0) + task.bytes_written.value_or(0);
}

/// How many times the work of `usual` a task does, and at least 1. Trifles, such as a longer log, make no difference.
double work_against(const Task& task, const Task& usual) {
    constexpr double trifling_seconds = 0.1;
    const double by_cpu =
        (busy_seconds(task).value_or(0) + trifling_seconds) / (busy_seconds(usual).value_or(0) + trifling_seconds);
    return std::max({1.0, by_cpu, (bytes_moved(task) + MiB) / (bytes_moved(usual) + MiB)});
}

double stalled_seconds(const Task& task, const Task& usual) {
    constexpr double like_work = 1.5;
    // Some containers time a command in whole seconds.
    constexpr double least_seconds = 2;
    const double runtime = task.runtime.value_or(0);
    const double work = work_against(task, usual);
    const double fewer_cores = task.cores && usual.cores ? std::max(1.0, *usual.cores / *task.cores) : 1;
    const double expected = usual.runtime.value_or(0) * work * fewer_cores;
    // Other work may well run on fewer threads, so it needs more proof.
    const bool is_stalled =
        work <= like_work ? runtime > 2 * expected : runtime > 3 * expected && busy_seconds(task) < busy_core * runtime;
    return is_stalled && runtime - expected >= least_seconds ? runtime - expected : 0;
}

} // namespace

std::optional<double> busy_seconds(const Task& task) {
    return task.calls && task.calls->runnable_seconds ? task.calls->runnable_seconds : task.cpu_seconds;
}

std::optional<std::vector<Stall>> find_stalls(const Workflow& workflow, const std::vector<Index>& tasks) {
    std::vector<std::pair<double, Index>> timed;
    for (const Index index : tasks) {
        if (const Task& task = workflow.tasks[index]; task.runtime > 0 && busy_seconds(task)) {
            timed.emplace_back(task.runtime.value_or(0), index);
        }
    }
    if (timed.size() < 2) {
        return std::nullopt;
    }
    // Not the median, as most of the tasks may be stalled.
    const auto quartile = timed.begin() + (std::ssize(timed) - 1) / 4;
    std::ranges::nth_element(timed, quartile);
    const Task& usual = workflow.tasks[quartile->second];
    // Polls that have missed the work make all tasks look alike.
    if (workflow.cpu_times_are_estimates && !usual.calls && busy_seconds(usual) < 0.1 * quartile->first &&
        bytes_moved(usual) < MiB) {
        return std::nullopt;
    }
    std::vector<Stall> stalls;
    for (const Index index : tasks) {
        const Task& task = workflow.tasks[index];
        if (const double seconds =
                task.runtime > 2 * quartile->first && busy_seconds(task) ? stalled_seconds(task, usual) : 0;
            seconds > 0) {
            stalls.push_back({index, seconds});
        }
    }
    return stalls;
}

} // namespace iosage::workflow
