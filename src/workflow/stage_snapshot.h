#pragma once

#include "workflow/graph.h"
#include "workflow/snapshot.h"

namespace iosage::workflow {

/// What a site says of one of its file systems.
struct StorageLimits {
    std::string path;
    std::string type;
    /// Bytes per second.
    std::optional<double> bandwidth;
    std::optional<double> network_bandwidth;
    std::optional<double> latency_seconds;
};

struct SiteLimits {
    std::vector<StorageLimits> storage;
    /// The fast tier; empty if the site names none.
    std::string local_scratch;
};

/// The tasks of each stage that have not failed.
std::vector<std::vector<Index>> tasks_by_stage(const Workflow& workflow);

/// One completed snapshot for each stage, without its predecessors.
std::vector<Snapshot> snapshots_of(const Workflow& workflow, const TaskGraph& graph, const SiteLimits& site);

} // namespace iosage::workflow
