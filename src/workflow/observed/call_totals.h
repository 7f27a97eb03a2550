#pragma once

#include <unordered_set>

#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

/// Sums a task's accesses up into its bytes, requests and `calls`.
void total_calls(ObservedTask& observed, const std::unordered_set<std::string_view>& read_paths);

} // namespace iosage::workflow
