#include "workflow/observed/assembly.h"

#include <fmt/format.h>

#include <map>

#include "base/units.h"
#include "workflow/observed/call_totals.h"
#include "workflow/observed/dataflow.h"
#include "workflow/observed/task_finder.h"

namespace iosage::workflow {
namespace {

void total_all_calls(std::vector<ObservedTask>& tasks) {
    std::unordered_set<std::string_view> read_paths;
    for (const ObservedTask& observed : tasks) {
        for (const FileAccess& access : observed.accesses) {
            if (access.bytes_read > 0) {
                read_paths.insert(access.path);
            }
        }
    }
    for (ObservedTask& observed : tasks) {
        if (!observed.lacks_records) {
            total_calls(observed, read_paths);
        }
    }
}

/// The commands of one task follow one another, so they count as one worker.
void absorb(ObservedTask& whole, ObservedTask part) {
    std::map<std::int64_t, std::int64_t> workers;
    for (FileAccess& access : part.accesses) {
        if (access.worker >= 0 && access.bytes() > 0) {
            workers.try_emplace(access.worker, static_cast<std::int64_t>(workers.size()));
        }
    }
    for (FileAccess& access : part.accesses) {
        access.worker = access.worker < 0 ? access.worker : workers[access.worker];
        whole.accesses.push_back(std::move(access));
    }
    const auto add = [](std::optional<double>& sum, std::optional<double> more) {
        sum = more ? sum.value_or(0) + *more : sum;
    };
    add(whole.runnable_seconds, part.runnable_seconds);
    add(whole.task.runtime, part.task.runtime);
    whole.task.log = part.task.log;
    whole.processes = std::max(whole.processes, part.processes);
    whole.clock_error = std::max(whole.clock_error, part.clock_error);
    whole.lacks_records = whole.lacks_records || part.lacks_records;
    whole.has_durations = whole.has_durations && part.has_durations;
}

void take_metrics(Task& task, ObservedTask& observed, bool takes_graph) {
    Task& logged = observed.task;
    if (!observed.lacks_records) {
        task.bytes_read = logged.bytes_read;
        task.bytes_written = logged.bytes_written;
        task.requests = logged.requests;
        task.calls = logged.calls;
    }
    task.log = logged.log;
    task.runtime = task.runtime ? task.runtime : logged.runtime;
    if (takes_graph) {
        task.parents = std::move(logged.parents);
        task.inputs = std::move(logged.inputs);
        task.outputs = std::move(logged.outputs);
    }
}

} // namespace

Workflow assemble(std::vector<ObservedTask> tasks, const std::vector<StagePattern>& patterns) {
    std::ranges::stable_sort(tasks, {}, [](const ObservedTask& observed) {
        return std::tuple(observed.task.start, observed.task.job_id.size(), std::string_view(observed.task.job_id));
    });
    Workflow workflow{.files = derive_dataflow(tasks), .has_dependencies = true};
    total_all_calls(tasks);
    workflow.stages = form_stages(tasks, patterns);
    for (const StagePattern& pattern : patterns) {
        if (std::ranges::count(workflow.stages, pattern.name) == 0) {
            workflow.warnings.push_back(fmt::format("no command line matches {} as a whole, so there is no stage {}",
                                                    pattern.glob, pattern.name));
        }
    }
    std::map<std::string, int> uses_of_name;
    for (ObservedTask& observed : tasks) {
        const int count = ++uses_of_name[observed.task.id];
        observed.task.id += count == 1 ? "" : fmt::format(" ({})", count);
        workflow.tasks.push_back(std::move(observed.task));
    }
    if (std::ranges::any_of(tasks, [](const ObservedTask& observed) {
            return observed.clock_error > 0 && observed.task.runtime < 10;
        })) {
        workflow.warnings.emplace_back(
            "some logs give times in whole seconds only, which is coarse for jobs this short");
    }
    return workflow;
}

void join_logs(Workflow& workflow, std::vector<ObservedTask> logs) {
    const TaskFinder finder(workflow);
    std::vector<ObservedTask> joined(workflow.tasks.size());
    std::vector<std::string> strays;
    for (ObservedTask& log : logs) {
        if (const std::optional<Index> task = finder.find(log)) {
            absorb(joined[*task], std::move(log));
        } else if (strays.empty() || strays.back() != log.task.log) {
            strays.push_back(log.task.log);
        }
    }
    const auto has_log = [](const ObservedTask& observed) { return !observed.task.log.empty(); };
    const auto found = static_cast<std::size_t>(std::ranges::count_if(joined, has_log));
    const auto done = static_cast<std::size_t>(
        std::ranges::count_if(workflow.tasks, [](const Task& task) { return task.state != TaskState::failed; }));
    const bool takes_graph = !workflow.has_dependencies && found == done;
    if (takes_graph) {
        workflow.files = derive_dataflow(joined);
        workflow.has_dependencies =
            std::ranges::any_of(joined, [](const ObservedTask& observed) { return !observed.task.parents.empty(); });
    }
    total_all_calls(joined);
    for (std::size_t index = 0; index < joined.size(); ++index) {
        if (has_log(joined[index])) {
            take_metrics(workflow.tasks[index], joined[index], takes_graph);
        }
    }
    if (!strays.empty()) {
        workflow.warnings.push_back(
            fmt::format("no one task was found for {}, such as {}; put the task's name in the log's name or folder",
                        format_count(strays.size(), "log"), strays[0]));
    }
    if (found < done) {
        workflow.warnings.push_back(fmt::format("only {} of {} have a log", found, format_count(done, "task")));
    }
}

} // namespace iosage::workflow
