#pragma once

#include "fleet/history/runs.h"

namespace iosage::fleet {

/// Hours in which the jobs of unrelated users and applications were slow together on one file system.
struct SlowHours {
    /// Into `Runs::file_systems`.
    std::uint32_t file_system = 0;
    double start_time = 0;
    double end_time = 0;
    /// Their I/O time over the usual, for the median user.
    double factor = 1;
    /// Of the jobs that were slowed.
    std::size_t jobs = 0;
    std::size_t users = 0;
    std::size_t applications = 0;
    double rank_hours = 0;
    bool hits_selected_jobs = false;
};

/// "on 2026-03-09 from 13:00 to 17:00 UTC".
std::string describe_hours(const SlowHours& hours);

/// In the order of time. The runs must have their usual times. What those that were slowed have lost is moved from
/// their `unexplained` and `saving` to their `storage_seconds`.
std::vector<SlowHours> find_slow_hours(Runs& runs);

} // namespace iosage::fleet
