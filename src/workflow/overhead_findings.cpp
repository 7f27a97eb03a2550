#include <fmt/format.h>

#include <cmath>

#include "base/statistics.h"
#include "base/units.h"
#include "workflow/findings.h"
#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

/// A smaller overhead is the usual price of a scheduler.
constexpr double notable_overhead = 0.2;

/// From submission to completion, over all tasks.
double submitted_seconds(const RunBudget& budget) {
    return budget.queue.task_seconds.value_or(0) + budget.staging.task_seconds.value_or(0) +
           budget.command.task_seconds.value_or(0);
}

template <class Key> Index stage_with_most(const Analysis& analysis, Key key) {
    return static_cast<Index>(std::ranges::max_element(analysis.stages, {}, key) - analysis.stages.begin());
}

} // namespace

void find_queueing(const Analysis& analysis, Findings& findings) {
    const RunBudget& budget = analysis.budget;
    const double waited = budget.queue.task_seconds.value_or(0);
    const double share = share_of(waited, submitted_seconds(budget));
    if (share < notable_overhead) {
        return;
    }
    const Index worst = stage_with_most(analysis, &StageResult::queue_seconds);
    const bool is_alone = budget.staging.task_seconds.has_value();
    findings.push_back(
        {.kind = "queue_time",
         .title = "Tasks wait long to start",
         .stages = {worst},
         .explanation = fmt::format(
             "{} {} in all, {} of the time from submission to completion. {} waits most: typically {} a task.",
             is_alone ? "The queue takes" : "Queueing and staging take", format_seconds(waited), format_share(share),
             analysis.labels[worst], format_seconds(analysis.stages[worst].snapshot["queue_time_s"].number)),
         .remedy = is_alone ? "Run short tasks in batches or inside one allocation, and ask for no more cores, memory "
                              "and time than they need."
                            : "Run short tasks in batches or inside one allocation, ask for no more than they need, "
                              "and fetch containers beforehand.",
         .seconds = waited,
         .saving_seconds = budget.queue.saving_seconds});
}

void find_staging(const Analysis& analysis, Findings& findings) {
    const RunBudget& budget = analysis.budget;
    const double seconds = budget.staging.task_seconds.value_or(0);
    const double share = share_of(seconds, seconds + budget.command.task_seconds.value_or(0));
    const double saving = budget.staging.saving_seconds.value_or(0);
    if (share < notable_overhead && saving <= notable_overhead * analysis.basis_seconds) {
        return;
    }
    const Index worst = stage_with_most(analysis, &StageResult::staging_seconds);
    const StageResult& stage = analysis.stages[worst];
    const double typical = stage.snapshot["staging_time_s"].number;
    const std::optional<double> bytes = bytes_of_a_task(stage.snapshot);
    const char* remedy = "Link inputs in place of copying them, copy back only the outputs that are needed, and fetch "
                         "containers and environments beforehand.";
    if (typical < polling_seconds) {
        remedy = "Give each task more work, as so short a time is the cost of starting one and of noticing its end.";
    } else if (bytes && *bytes < much_to_stage) {
        remedy = "Fetch containers and build environments beforehand, or give each task more work. The commands use "
                 "little data, so copying is the cause only if they are given inputs that they hardly read.";
    }
    findings.push_back(
        {.kind = "staging_time",
         .title = "Time goes to staging and container start",
         .stages = {worst},
         .explanation = fmt::format(
             "After their start, tasks spend {} outside their commands, {} of their time. That is when files are "
             "copied in and out and containers start. {} has most: typically {} a task, beside a command of {}{}.",
             format_seconds(seconds), format_share(share), analysis.labels[worst], format_seconds(typical),
             format_seconds(share_of(stage.task_seconds.value_or(0), stage.snapshot["num_tasks"].number)),
             bytes ? " that moves " + format_bytes(*bytes) : ""),
         .remedy = remedy,
         .seconds = seconds,
         .saving_seconds = saving});
}

void find_gaps(const Analysis& analysis, Findings& findings) {
    const double seconds = analysis.budget.gaps.seconds.value_or(0);
    const double share = share_of(seconds, analysis.makespan.value_or(0));
    if (share < notable_overhead || seconds < polling_seconds) {
        return;
    }
    findings.push_back(
        {.kind = "gaps",
         .title = "No task runs for much of the time",
         .explanation = fmt::format("For {}, {} of the run, no task runs{}. The input does not show what happens then.",
                                    format_seconds(seconds), format_share(share),
                                    analysis.budget.queue.seconds ? " or waits in the queue" : ""),
         .remedy = analysis.workflow.engine == Engine::other
                       ? "Find out what the next task waited for, such as a queue, a transfer or a person."
                       : "Look in the engine's log at those times: for downloads of inputs or containers, the "
                         "publishing of results, a limit on submissions, or a pause before the run was resumed.",
         .seconds = seconds,
         .saving_seconds = seconds,
         .is_explained = false});
}

void find_short_jobs(const Analysis& analysis, Findings& findings) {
    constexpr double many_jobs = 20;
    constexpr double short_seconds = 30;
    // Other inputs show what the start of a job costs.
    if (analysis.workflow.engine != Engine::snakemake || analysis.starts_are_recorded) {
        return;
    }
    WorkflowFinding finding{"short_jobs", "Many jobs are very short"};
    double jobs = 0;
    double seconds = 0;
    for (Index index = 0; index < analysis.stages.size(); ++index) {
        const StageResult& stage = analysis.stages[index];
        const double count = stage.snapshot["num_tasks"].number;
        if (count >= many_jobs && stage.slowest_task && stage.task_seconds &&
            *stage.task_seconds < short_seconds * count) {
            finding.stages.push_back(index);
            jobs += count;
            seconds += *stage.task_seconds;
        }
    }
    if (finding.stages.empty()) {
        return;
    }
    finding.explanation = fmt::format("{} of {} take {} on average. On a cluster, each also waits to be scheduled and "
                                      "starts Snakemake anew, which benchmarks do not show.",
                                      format_count(jobs, "job"), labels_in_words(analysis, finding.stages),
                                      format_seconds(seconds / jobs));
    finding.remedy = "Submit several as one job.";
    findings.push_back(std::move(finding));
}

std::optional<double> cores_needed(const StageResult& stage) {
    // Room for a task that is busier than any so far.
    constexpr double margin = 1.25;
    // Tasks that mostly wait may use all their cores once they no longer do.
    if (!stage.cores || !stage.most_busy_cores || stage.busy_cores < busy_core) {
        return std::nullopt;
    }
    const double needed = std::ceil(margin * *stage.most_busy_cores);
    return needed <= *stage.cores / 2 ? std::optional(needed) : std::nullopt;
}

void find_idle_cores(const Analysis& analysis, Findings& findings) {
    // Polled CPU times are too low, and would take cores from jobs that use them.
    if (analysis.workflow.cpu_times_are_estimates) {
        return;
    }
    const auto spare_of = [&](Index index) {
        const StageResult& stage = analysis.stages[index];
        const std::optional<double> needed = cores_needed(stage);
        return needed ? (stage.cores.value_or(0) - *needed) * stage.task_seconds.value_or(0) : 0;
    };
    double held = 0;
    for (const StageResult& stage : analysis.stages) {
        held += stage.cores.value_or(1) * stage.task_seconds.value_or(0);
    }
    WorkflowFinding finding{"idle_cores", "Tasks hold cores that they do not use"};
    double spare = 0;
    for (Index index = 0; index < analysis.stages.size(); ++index) {
        if (spare_of(index) > least_gain * held) {
            finding.stages.push_back(index);
            spare += spare_of(index);
        }
    }
    if (spare <= notable_overhead * held) {
        return;
    }
    std::ranges::stable_sort(finding.stages, std::greater(), spare_of);
    const StageResult& worst = analysis.stages[finding.stages[0]];
    finding.explanation = fmt::format(
        "{} asks for {}, and its busiest task uses {:.1f} on average. {} could do without {} of all the core time that "
        "the commands hold.",
        analysis.labels[finding.stages[0]], format_count(worst.cores.value_or(0), "core"),
        worst.most_busy_cores.value_or(0),
        finding.stages.size() == 1 ? "It" : labels_in_words(analysis, finding.stages), format_share(spare / held));
    finding.remedy = "Ask for fewer, so that tasks start sooner and more of them run at once.";
    findings.push_back(std::move(finding));
}

} // namespace iosage::workflow
