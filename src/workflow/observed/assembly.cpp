#include "workflow/observed/assembly.h"

#include <fmt/format.h>

#include <map>

namespace iosage::workflow {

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

} // namespace iosage::workflow
