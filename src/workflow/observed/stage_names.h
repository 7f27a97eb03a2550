#pragma once

#include <span>

#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

/// A user's word on which commands make up a stage.
struct StagePattern {
    std::string name;
    std::string glob;
};

/// Puts tasks that run the same program for the same purpose into one stage, and returns the stages' names.
/// The tasks are sorted by their start, and have their parents.
std::vector<std::string> form_stages(std::span<ObservedTask> tasks, const std::vector<StagePattern>& patterns);

} // namespace iosage::workflow
