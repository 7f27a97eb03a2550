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

} // namespace iosage::fleet
