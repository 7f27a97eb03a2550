#pragma once

#include "core/file_system.h"
#include "fleet/history/runs.h"

namespace iosage::fleet {

struct StorageRate {
    LearnedRate learned;
    /// What it rests on.
    std::size_t jobs = 0;
    std::size_t applications = 0;
};

/// By file system, direction and scale. Each application has one voice, however often it runs.
std::vector<StorageRate> learn_rates(const Runs& runs);

/// A scan clears jobs by the cautious default. Those that are far below the learned rate get their unexplained time.
void compare_with_rates(Runs& runs, const std::vector<StorageRate>& rates);

} // namespace iosage::fleet
