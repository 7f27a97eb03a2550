#pragma once

#include <limits>

#include "base/numbering.h"
#include "formats/workflow/workflow.h"

namespace iosage::workflow {

/// A trace's rows in the file's order, with those that repeat a task.
struct NextflowRows {
    /// What tells rows apart and orders them, beside their tasks.
    struct Mark {
        static constexpr double no_number = std::numeric_limits<double>::infinity();

        double task_number = no_number;
        std::optional<double> submit;
        /// Of the task's hash or working folder.
        std::optional<std::uint64_t> digest;
    };

    /// Their ids are the rows' names, and their stages count in `stages`.
    std::vector<Task> tasks;
    std::vector<Mark> marks;
    Numbering stages;
};

/// The run that the rows show: each task once, with an id of its own, whatever their order.
Workflow settle(NextflowRows rows, const std::string& source, std::string format);

} // namespace iosage::workflow
