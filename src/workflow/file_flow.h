#pragma once

#include "formats/workflow/workflow.h"

namespace iosage::workflow {

/// Who makes a file, and who uses it.
struct FileFlow {
    std::optional<Index> writer;
    /// Tasks other than its writer.
    std::size_t readers = 0;
    bool is_read_by_writer = false;
};

/// One for each of the workflow's files.
inline std::vector<FileFlow> flows_of(const Workflow& workflow) {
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

} // namespace iosage::workflow
