#include "workflow/findings.h"

#include <fmt/format.h>

#include "base/statistics.h"
#include "base/units.h"

namespace iosage::workflow {
namespace {

/// A smaller part of a run is not worth reporting.
constexpr double notable_share = 0.1;

double share_of_run(const Analysis& analysis, const StageResult& stage) {
    const std::optional<double> seconds =
        analysis.basis == Basis::critical_path ? stage.critical_seconds : stage.snapshot.number("total_time_s");
    return share_of(seconds.value_or(0), analysis.basis_seconds);
}

void find_one_task_stages(const Analysis& analysis, Findings& findings) {
    double widest = 0;
    for (const StageResult& stage : analysis.stages) {
        widest = std::max(widest, stage.snapshot.number("parallelism").value_or(stage.snapshot["num_tasks"].number));
    }
    for (Index index = 0; index < analysis.stages.size() && widest > 1; ++index) {
        const StageResult& stage = analysis.stages[index];
        const double share = share_of_run(analysis, stage);
        if (stage.snapshot.number("num_tasks") == 1 && stage.snapshot["io_parallelism"].number <= 1 &&
            share >= notable_share) {
            const double seconds = stage.task_seconds.value_or(0);
            findings.push_back(
                {"one_task_stage",
                 "A stage is one task",
                 {index},
                 {},
                 fmt::format("{} takes {}, {} of {}, as one task, where other stages have up to {}.",
                             analysis.labels[index], format_seconds(seconds), format_share(share),
                             words_for(analysis.basis), format_count(widest)),
                 "Split its input, or let it start on the parts that are ready. More nodes cannot shorten it.",
                 seconds});
        }
    }
}

void find_mismatches(const Analysis& analysis, Findings& findings) {
    // Stages often differ by a smaller factor without anything being wrong.
    constexpr double far_slower = 5;
    std::vector<const StageLink*> main_input(analysis.stages.size());
    std::vector<double> handed_in(analysis.stages.size());
    for (const StageLink& link : analysis.links) {
        handed_in[link.to] += link.bytes.value_or(0);
        main_input[link.to] =
            main_input[link.to] == nullptr || link.bytes > main_input[link.to]->bytes ? &link : main_input[link.to];
    }
    for (const StageLink* link : main_input) {
        if (link == nullptr) {
            continue;
        }
        const Snapshot& consumer = analysis.stages[link->to].snapshot;
        const double bytes = link->bytes.value_or(0);
        const double making = analysis.stages[link->from].snapshot["total_time_s"].number;
        const double using_up = consumer["total_time_s"].number;
        const double own_files = consumer["num_files"].number * consumer["avg_file_size_kb"].number * KiB;
        const double all_read =
            std::max(handed_in[link->to],
                     std::min(own_files, consumer["aggregate_size_mb"].number * MiB * consumer["read_share"].number));
        const bool is_main_input = bytes >= MiB && bytes > all_read / 2;
        if (is_main_input && making > 0 && using_up > far_slower * making &&
            share_of_run(analysis, analysis.stages[link->to]) >= notable_share) {
            findings.push_back(
                {"producer_consumer_mismatch",
                 "A consumer is far slower than its producer",
                 {link->from, link->to},
                 {},
                 fmt::format("{} makes {} in {}, and {} takes {} over it, {} as long.", analysis.labels[link->from],
                             format_bytes(bytes), format_seconds(making), analysis.labels[link->to],
                             format_seconds(using_up), format_factor(using_up / making)),
                 "Move cores from the producer to the consumer, or hand the data on in more and smaller parts.",
                 using_up - making,
                 bytes});
        }
    }
}

void find_tasks_in_turn(const Analysis& analysis, Findings& findings) {
    const std::vector<Task>& tasks = analysis.workflow.tasks;
    std::vector<bool> is_chain(analysis.stages.size());
    for (const Task& task : tasks) {
        is_chain[task.stage] = is_chain[task.stage] || std::ranges::any_of(task.parents, [&](Index parent) {
                                   return tasks[parent].stage == task.stage;
                               });
    }
    for (Index index = 0; index < analysis.stages.size() && analysis.starts_are_recorded; ++index) {
        const StageResult& stage = analysis.stages[index];
        const double seconds = stage.task_seconds.value_or(0);
        const double saved = stage.slowest_task ? seconds - tasks[*stage.slowest_task].runtime.value_or(0) : 0;
        const bool is_loop = is_chain[index] || stage.critical_seconds > 1.5 * (seconds - saved);
        // Tiny tasks are better batched. A run that is as long as its critical path has no such slack.
        const bool is_tiny = stage.judgement.bottleneck == "metadata_contention";
        if (stage.snapshot.number("parallelism") == 1 && !is_loop && !is_tiny && analysis.basis == Basis::timeline &&
            saved > 2 * notable_share * analysis.basis_seconds) {
            findings.push_back(
                {"tasks_in_turn",
                 "Tasks run one after another",
                 {index},
                 {},
                 fmt::format("The {} of {} take {} in turn{}. Side by side they would take {}.",
                             format_count(stage.snapshot["num_tasks"].number, "task"), analysis.labels[index],
                             format_seconds(seconds),
                             analysis.workflow.has_dependencies ? ", though none reads what another writes" : "",
                             format_seconds(seconds - saved)),
                 "Run them at once, as far as there are cores and memory.",
                 saved,
                 std::nullopt,
                 saved});
        }
    }
}

void find_slack(const Analysis& analysis, Findings& findings) {
    const double path = analysis.critical_seconds.value_or(0);
    // The budget has the gaps by themselves.
    const double makespan = analysis.makespan.value_or(0) - analysis.budget.gaps.seconds.value_or(0);
    if (findings.empty() && path > 0 && path < makespan / 2 && makespan - path > 1) {
        findings.push_back({"waiting_outside_critical_path",
                            "The run takes far longer than its dependencies need",
                            {},
                            {},
                            fmt::format("The critical path takes {} of the run's {}. The input does not show where the "
                                        "rest goes: to a lack of cores, a scheduler, transfers or a script's order.",
                                        format_seconds(path), format_seconds(analysis.makespan.value_or(0))),
                            "Let more tasks run at once, and put short ones together into one job.",
                            makespan - path,
                            std::nullopt,
                            makespan - path,
                            false});
    }
}

void find_failures(const Analysis& analysis, Findings& findings) {
    WorkflowFinding finding{"failed_attempts", "Time goes to attempts that fail"};
    double attempts = 0;
    double seconds = 0;
    for (const Task& task : analysis.workflow.tasks) {
        attempts += task.state == TaskState::failed ? 1 : 0;
        seconds += task.state == TaskState::failed ? task.runtime.value_or(0) : 0;
    }
    const double share = share_of(seconds, seconds + analysis.task_seconds.value_or(0));
    if (share >= notable_share) {
        const auto worst = std::ranges::max_element(analysis.stages, {}, &StageResult::failed_attempts);
        finding.stages = {static_cast<Index>(worst - analysis.stages.begin())};
        finding.explanation =
            fmt::format("{} failed or did not finish, most of them in {}. They ran for {}, {} of all task time.",
                        format_count(attempts, "attempt"), analysis.labels[finding.stages[0]], format_seconds(seconds),
                        format_share(share));
        finding.remedy = "Find the cause. If a retry with more memory or time succeeds, ask for that from the start.";
        finding.seconds = seconds;
        finding.saving_seconds = analysis.budget.failed_attempts.seconds;
        findings.push_back(std::move(finding));
    }
}

} // namespace

Findings find_across_stages(const Analysis& analysis, const std::vector<FileFlow>& flows) {
    Findings findings;
    for (const auto find : {find_queueing, find_staging, find_gaps, find_tasks_in_turn, find_slack,
                            find_one_task_stages, find_mismatches, find_failures, find_short_jobs, find_idle_cores}) {
        find(analysis, findings);
    }
    find_widely_read(analysis, flows, findings);
    find_in_outputs(analysis, flows, findings);
    find_handed_on(analysis, flows, findings);
    return findings;
}

} // namespace iosage::workflow
