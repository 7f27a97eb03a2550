#pragma once

#include "diagnose/diagnoser.h"
#include "fleet/scan/log_walker.h"
#include "support/mpi/team.h"

namespace iosage::fleet {

struct ScanRequest {
    std::vector<std::string> paths;
    std::string store;
    Shard shard;
    unsigned threads = 0;
    std::function<void(std::size_t logs)> on_progress = [](std::size_t) {};
    std::function<void(const Error&)> on_bad_log = [](const Error&) {};
};

struct ScanCounts : ChangeCounts {
    std::size_t unchanged = 0;
    std::size_t unchanged_archives = 0;
    std::size_t bad = 0;
    /// Of those that were read, the ones that have lost records.
    std::size_t damaged = 0;

    [[nodiscard]] std::size_t logs() const { return added + updated + duplicates + unchanged + bad; }
};

/// Diagnoses the logs that the store lacks. `team` is null, or led by this process. When it is interrupted it saves
/// what it has, and throws Interrupted.
ScanCounts scan_fleet(const ScanRequest& request, const diagnose::Diagnoser& diagnoser, mpi::Team* team);

/// The part of the ranks that do not lead.
void help_scan(const diagnose::Diagnoser& diagnoser, unsigned threads, mpi::Team& team);

} // namespace iosage::fleet
