#include "workflow/analysis.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "base/id_index.h"
#include "base/numbering.h"
#include "base/statistics.h"
#include "base/units.h"
#include "workflow/findings.h"
#include "workflow/settings/engine_settings.h"
#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

/// A longer gap is taken for the wait before a resumed run, and not for a part of it.
constexpr double longest_pause = 60;

/// Cached tasks have the times of an earlier run. They are moved to just before this one.
void close_gap_after_cached(Workflow& workflow) {
    double cached_end = -HUGE_VAL;
    double fresh_start = HUGE_VAL;
    for (const Task& task : workflow.tasks) {
        if (task.start && task.state == TaskState::cached) {
            cached_end = std::max(cached_end, *task.start + task.held_seconds());
        } else if (task.start && task.state == TaskState::done) {
            fresh_start = std::min(fresh_start, *task.start - task.queue_seconds.value_or(0));
        }
    }
    const double gap = fresh_start - cached_end;
    for (Task& task : workflow.tasks) {
        if (task.start && task.state == TaskState::cached && std::isfinite(gap) && gap > longest_pause) {
            *task.start += gap;
        }
    }
}

/// The time on cores, and the runtime of the tasks that have one.
struct CoreUse {
    double busy = 0;
    double runtime = 0;
};

void tally_cores(const Task& task, StageResult& stage, CoreUse& use) {
    if (task.cores) {
        stage.cores = std::min(*task.cores, stage.cores.value_or(*task.cores));
    }
    if (const std::optional<double> busy = busy_seconds(task); busy && task.runtime > 0) {
        use.busy += *busy;
        use.runtime += task.runtime.value_or(0);
        stage.busy_cores = ratio(use.busy, use.runtime);
        stage.most_busy_cores = std::max(stage.most_busy_cores, ratio(*busy, task.runtime.value_or(0)));
    }
}

void tally_tasks(Analysis& analysis) {
    const std::vector<Task>& tasks = analysis.workflow.tasks;
    std::vector<CoreUse> uses(analysis.stages.size());
    for (Index index = 0; index < tasks.size(); ++index) {
        const Task& task = tasks[index];
        StageResult& stage = analysis.stages[task.stage];
        if (task.state == TaskState::failed) {
            ++stage.failed_attempts;
            add_known(stage.failed_seconds, task.runtime ? std::optional(task.held_seconds()) : std::nullopt);
            continue;
        }
        stage.cached_tasks += task.state == TaskState::cached ? 1 : 0;
        add_known(stage.task_seconds, task.runtime);
        add_known(stage.queue_seconds, task.queue_seconds);
        add_known(stage.staging_seconds, task.staging_seconds);
        add_known(analysis.task_seconds, task.runtime);
        tally_cores(task, stage, uses[task.stage]);
        if (!stage.slowest_task || task.runtime > tasks[*stage.slowest_task].runtime) {
            stage.slowest_task = index;
        }
    }
    const auto costliest = std::ranges::max_element(analysis.stages, {}, &StageResult::task_seconds);
    if (costliest->task_seconds) {
        analysis.costliest_stage = static_cast<Index>(costliest - analysis.stages.begin());
    }
}

/// Failed attempts belong to the run if they adjoin it. Others are from an earlier one.
void widen_by_failures(const Workflow& workflow, double& first, double& last) {
    std::vector<Interval> attempts;
    for (const Task& task : workflow.tasks) {
        if (task.state == TaskState::failed && task.start) {
            attempts.push_back({*task.start - task.queue_seconds.value_or(0), *task.start + task.held_seconds()});
        }
    }
    std::ranges::sort(attempts, {}, &Interval::start);
    for (const Interval& attempt : attempts) {
        last = attempt.start <= last + longest_pause ? std::max(last, attempt.end) : last;
    }
    std::ranges::sort(attempts, std::greater(), &Interval::end);
    for (const Interval& attempt : attempts) {
        first = attempt.end >= first - longest_pause ? std::min(first, attempt.start) : first;
    }
}

void place_in_time(Analysis& analysis, const TaskGraph& graph) {
    const Workflow& workflow = analysis.workflow;
    const std::vector<double> runtimes = runtimes_of(workflow);
    const std::vector<double> ends = graph.earliest_ends(runtimes);
    if (workflow.has_dependencies && analysis.task_seconds) {
        analysis.critical_path = graph.critical_path(ends);
        analysis.critical_seconds = ends[analysis.critical_path.back()];
        for (StageResult& stage : analysis.stages) {
            stage.critical_seconds = 0;
        }
        for (const Index task : analysis.critical_path) {
            add_known(analysis.stages[workflow.tasks[task].stage].critical_seconds, runtimes[task]);
        }
    }
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    analysis.starts_are_recorded = analysis.task_seconds.has_value();
    for (const Task& task : workflow.tasks) {
        if (task.state != TaskState::failed && task.start) {
            first = std::min(first, *task.start - task.queue_seconds.value_or(0));
            last = std::max(last, *task.start + task.held_seconds());
        } else if (task.state != TaskState::failed && task.runtime > 0) {
            analysis.starts_are_recorded = false;
        }
    }
    analysis.starts_are_recorded = analysis.starts_are_recorded && first <= last;
    if (analysis.starts_are_recorded) {
        widen_by_failures(workflow, first, last);
    }
    // A stated one counts unless the tasks, whose times are rounded, clearly take longer.
    const bool is_by_tasks =
        analysis.starts_are_recorded && (!workflow.makespan || *workflow.makespan < 0.99 * (last - first) - 1);
    analysis.makespan = is_by_tasks ? last - first : workflow.makespan;
    for (std::size_t task = 0; task < runtimes.size(); ++task) {
        analysis.starts.push_back(analysis.starts_are_recorded ? workflow.tasks[task].start.value_or(first) - first
                                                               : ends[task] - runtimes[task]);
    }
}

/// One for each of the workflow's files.
std::vector<FileFlow> flows_of(const Workflow& workflow) {
    std::vector<FileFlow> flows(workflow.files.size());
    for (Index task = 0; task < workflow.tasks.size(); ++task) {
        for (const Index file : workflow.tasks[task].outputs) {
            flows[file].writer = task;
        }
    }
    for (Index task = 0; task < workflow.tasks.size(); ++task) {
        for (const Index file : workflow.tasks[task].inputs) {
            FileFlow& flow = flows[file];
            flow.is_read_by_writer = flow.is_read_by_writer || flow.writer == task;
            flow.readers += flow.writer == task ? 0 : 1;
        }
    }
    return flows;
}

void link_stages(Analysis& analysis, const std::vector<FileFlow>& flows) {
    const Workflow& workflow = analysis.workflow;
    IdIndex places;
    const auto link_of = [&](Index from, Index to) -> StageLink& {
        const Index place = places.insert(std::uint64_t{from} << 32U | to);
        if (place == analysis.links.size()) {
            analysis.links.push_back({from, to});
        }
        return analysis.links[place];
    };
    IdIndex counted;
    for (const Task& task : workflow.tasks) {
        for (const Index parent : task.parents) {
            link_of(workflow.tasks[parent].stage, task.stage);
        }
        for (const Index file : task.inputs) {
            const Index known = counted.size();
            if (const auto writer = flows[file].writer;
                writer && counted.insert(std::uint64_t{task.stage} << 32U | file) == known) {
                add_known(link_of(workflow.tasks[*writer].stage, task.stage).bytes, workflow.files[file].bytes);
            }
        }
    }
    for (std::size_t step = 1; step < analysis.critical_path.size(); ++step) {
        link_of(workflow.tasks[analysis.critical_path[step - 1]].stage,
                workflow.tasks[analysis.critical_path[step]].stage)
            .is_critical = true;
    }
    std::erase_if(analysis.links, [](const StageLink& link) { return link.from == link.to; });
    std::ranges::sort(analysis.links, {}, [](const StageLink& link) { return std::pair(link.from, link.to); });
}

/// A stage stands where its deepest task does.
void level_stages(Analysis& analysis, const TaskGraph& graph) {
    for (Index task = 0; task < analysis.workflow.tasks.size(); ++task) {
        Index& level = analysis.stages[analysis.workflow.tasks[task].stage].level;
        level = std::max(level, graph.depth(task));
    }
    std::map<Index, Index> columns;
    for (const StageResult& stage : analysis.stages) {
        columns[stage.level] = 0;
    }
    Index next = 0;
    for (auto& [depth, column] : columns) {
        column = next++;
    }
    for (StageResult& stage : analysis.stages) {
        stage.level = columns[stage.level];
    }
}

void judge_stages(Analysis& analysis, const Rules& rules) {
    analysis.labels = short_names(analysis.workflow.stages);
    for (StageResult& stage : analysis.stages) {
        stage.judgement = rules.judge(stage.snapshot);
        if (stage.snapshot.number("num_tasks") == 0) {
            stage.judgement = {.explanation = "None of its tasks finished."};
            stage.is_judged = false;
        } else if (stage.task_seconds &&
                   *stage.task_seconds < std::min(0.1, 0.05 * analysis.task_seconds.value_or(0))) {
            stage.judgement = {.explanation = "It is too short to judge, or to matter."};
            stage.is_judged = false;
        }
        if (const BottleneckClass* bottleneck = rules.find(stage.judgement.bottleneck)) {
            stage.title = bottleneck->title;
            stage.remedy = bottleneck->remedy;
        }
    }
}

void warn_of_uncounted_reads(Workflow& workflow) {
    for (const Task& task : workflow.tasks) {
        const double offered = input_bytes(workflow, task);
        if (!task.calls && offered > GiB && task.bytes_read.value_or(offered) < offered / 100) {
            workflow.warnings.push_back(fmt::format(
                "tasks such as {} count {} read of {} of input; they read only a part, or map it into memory", task.id,
                format_bytes(task.bytes_read.value_or(0)), format_bytes(offered)));
            return;
        }
    }
}

/// Warns of metrics that are missing or contradict each other.
void add_caveats(Analysis& analysis) {
    Workflow& run = analysis.workflow;
    warn_of_uncounted_reads(run);
    const auto untimed = std::ranges::count_if(
        run.tasks, [](const Task& task) { return task.state != TaskState::failed && !task.runtime; });
    if (untimed > 0 && analysis.task_seconds) {
        run.warnings.push_back(fmt::format("there is no runtime for {}, which the times leave out",
                                           format_count(untimed, analysis.is_from_snapshots ? "stage" : "task")));
    }
    for (const StageResult& stage : analysis.stages) {
        if (stage.failed_attempts > 0 && stage.snapshot["num_tasks"].number == 0) {
            run.warnings.push_back(
                fmt::format("no attempt in {} succeeded, so it has no figures", stage.snapshot.stage));
        }
    }
    if (run.makespan && analysis.critical_seconds > 1.1 * *run.makespan) {
        run.warnings.emplace_back(
            "the critical path is longer than the run, so some runtimes or dependencies are wrong");
    }
    const auto warn_above = [&](MetricName name, double most, std::string_view cause) {
        const auto stage = std::ranges::find_if(
            analysis.stages, [&](const StageResult& each) { return each.snapshot.number(name) > most; });
        if (stage != analysis.stages.end()) {
            run.warnings.push_back(
                fmt::format("in {}, {}; {}", stage->snapshot.stage, phrase_of(stage->snapshot, name), cause));
        }
    };
    warn_above("bw_utilization_ratio", 1.5, "a cache serves it, or the peak is wrong");
    warn_above("io_time_ratio", 1.05, "give io_time_s for one task, and not summed over them");
}

void look_across(Analysis& analysis, const TaskGraph& graph, const Rules& rules) {
    const std::vector<FileFlow> flows = flows_of(analysis.workflow);
    place_in_time(analysis, graph);
    link_stages(analysis, flows);
    level_stages(analysis, graph);
    account_for_run(analysis);
    if (analysis.task_seconds) {
        estimate_savings(analysis, graph, rules);
    }
    analysis.findings = find_across_stages(analysis, flows);
    rank_gains(analysis);
    add_caveats(analysis);
}

} // namespace

TaskCounts count_tasks(const Analysis& analysis) {
    TaskCounts counts;
    for (const StageResult& stage : analysis.stages) {
        add_known(counts.done, analysis.is_one_run ? stage.snapshot.number("num_tasks") : std::nullopt);
        counts.cached += static_cast<double>(stage.cached_tasks);
        counts.failed += static_cast<double>(stage.failed_attempts);
    }
    return counts;
}

Analysis analyse(Workflow workflow, const advise::Site& site, const Rules& rules) {
    close_gap_after_cached(workflow);
    Analysis analysis{.workflow = std::move(workflow)};
    const TaskGraph graph(analysis.workflow);
    for (Snapshot& snapshot : snapshots_of(analysis.workflow, graph, site)) {
        analysis.stages.push_back({.snapshot = std::move(snapshot)});
    }
    tally_tasks(analysis);
    judge_stages(analysis, rules);
    look_across(analysis, graph, rules);
    analysis.settings = settings_for(analysis, site);
    for (const StageLink& link : analysis.links) {
        analysis.stages[link.to].snapshot.predecessors.push_back(analysis.workflow.stages[link.from]);
    }
    return analysis;
}

Analysis analyse(Workflow workflow, std::vector<StoredSnapshot> snapshots, const Rules& rules) {
    Analysis analysis{.workflow = std::move(workflow), .is_from_snapshots = true};
    Workflow& run = analysis.workflow;
    Numbering names;
    for (StoredSnapshot& stored : snapshots) {
        Snapshot& snapshot = stored.snapshot;
        const auto stage = static_cast<Index>(run.stages.size());
        run.stages.push_back(!snapshot.stage.empty() ? snapshot.stage : "stage " + std::to_string(stage + 1));
        run.tasks.push_back({.id = run.stages.back(), .stage = stage, .runtime = snapshot.number("total_time_s")});
        analysis.is_one_run = analysis.is_one_run && names.number_of(run.stages.back()) == stage &&
                              (stage == 0 || snapshot.workflow == analysis.stages[0].snapshot.workflow);
        snapshot.complete();
        analysis.stages.push_back({.id = std::move(stored.id), .snapshot = std::move(snapshot)});
    }
    judge_stages(analysis, rules);
    if (!analysis.is_one_run) {
        return analysis;
    }
    run.name = analysis.stages[0].snapshot.workflow.empty() ? run.name : analysis.stages[0].snapshot.workflow;
    std::set<std::string> unknown;
    for (Task& task : run.tasks) {
        for (const std::string& name : analysis.stages[task.stage].snapshot.predecessors) {
            if (const std::optional<Index> parent = names.find(name)) {
                task.parents.push_back(*parent);
                run.has_dependencies = true;
            } else if (run.tasks.size() > 1 && unknown.insert(name).second) {
                run.warnings.push_back("there is no snapshot of " + name + ", which " + task.id + " follows");
            }
        }
    }
    tally_tasks(analysis);
    look_across(analysis, TaskGraph(run), rules);
    return analysis;
}

} // namespace iosage::workflow
