#include "workflow/caveats.h"

#include <fmt/format.h>

#include "base/units.h"

namespace iosage::workflow {
namespace {

void warn_of_uncounted_reads(Workflow& workflow) {
    for (const Task& task : workflow.tasks) {
        double offered = 0;
        for (const Index file : task.inputs) {
            offered += workflow.files[file].bytes.value_or(0);
        }
        if (!task.calls && offered > GiB && task.bytes_read.value_or(offered) < offered / 100) {
            workflow.warnings.push_back(fmt::format(
                "tasks such as {} count {} read of {} of input; they read only a part, or map it into memory", task.id,
                format_bytes(task.bytes_read.value_or(0)), format_bytes(offered)));
            return;
        }
    }
}

} // namespace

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

} // namespace iosage::workflow
