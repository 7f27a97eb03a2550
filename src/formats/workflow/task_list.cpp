#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/numbering.h"
#include "formats/workflow/readers.h"

namespace iosage::workflow {

void check_count(std::size_t count, std::string_view things, std::string_view source) {
    if (count > limits::workflow_tasks) {
        throw Error(ErrorKind::limit, source,
                    fmt::format("more than the limit of {} {}", format_count(limits::workflow_tasks), things),
                    "diagnose the workflow in parts");
    }
}

void make_ids_unique(std::vector<Task>& tasks) {
    Numbering ids;
    std::vector<Index> uses;
    for (Task& task : tasks) {
        if (task.state == TaskState::failed) {
            continue;
        }
        const Index name = ids.number_of(task.id);
        for (Index id = name; id < uses.size(); id = ids.number_of(task.id)) {
            task.id = fmt::format("{} #{}", ids[name], ++uses[name]);
        }
        uses.push_back(1);
    }
}

} // namespace iosage::workflow
