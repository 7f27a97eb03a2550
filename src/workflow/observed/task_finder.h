#pragma once

#include <unordered_map>

#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

/// Finds the task of a workflow file that a log belongs to.
class TaskFinder {
public:
    explicit TaskFinder(const Workflow& workflow);

    /// By the task's working folder in the paths, else its job's number, else its id in the log's path, else its
    /// outputs. Empty if none of those points to exactly one task.
    [[nodiscard]] std::optional<Index> find(const ObservedTask& log) const;

private:
    /// A key that several tasks have stands for none.
    using Keys = std::unordered_map<std::string, std::optional<Index>>;

    [[nodiscard]] std::optional<Index> by_id(std::string_view path) const;
    [[nodiscard]] std::optional<Index> by_folder(std::string_view path) const;

    Keys ids_;
    Keys folders_;
    Keys jobs_;
    Keys outputs_;
};

} // namespace iosage::workflow
