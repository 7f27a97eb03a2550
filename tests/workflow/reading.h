#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/checks.h"
#include "formats/workflow/readers.h"

namespace iosage::testing {

/// All that a reader found, as text that shows where two results differ.
inline std::string described(const workflow::Workflow& flow) {
    const auto shown = [](std::optional<double> value) { return value ? fmt::format("{:.4f}", *value) : "-"; };
    std::string text;
    for (const workflow::Task& task : flow.tasks) {
        text += fmt::format("{} in {} ({}), state {} on {} as {} at {}, {} {} {}:", task.id, flow.stages.at(task.stage),
                            task.stage, static_cast<int>(task.state), task.node, task.job_id, task.folder, task.parents,
                            task.inputs, task.outputs);
        for (const auto& metric : {task.start, task.runtime, task.queue_seconds, task.staging_seconds, task.cpu_seconds,
                                   task.cores, task.bytes_read, task.bytes_written, task.requests}) {
            text.append(" ").append(shown(metric));
        }
        text += '\n';
    }
    for (const workflow::File& file : flow.files) {
        text += fmt::format("{} {}\n", file.name, shown(file.bytes));
    }
    return text + fmt::format("{} {}\n", shown(flow.makespan), fmt::join(flow.warnings, "; "));
}

/// An ASCII text as Windows saves "Unicode".
inline std::string as_utf16(const std::string& text) {
    std::string wide = "\xFF\xFE";
    for (const char c : text) {
        wide.append({c, '\0'});
    }
    return wide;
}

} // namespace iosage::testing
