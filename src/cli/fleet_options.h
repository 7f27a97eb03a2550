#pragma once

#include "base/units.h"
#include "cli/common_options.h"
#include "fleet/clustering.h"
#include "fleet/selected_jobs.h"

namespace iosage::cli {

/// What the commands that read a store share.
struct FleetOptions {
    std::string store;
    std::string named_store;
    fleet::Filter filter;
    bool anonymise = false;
    std::string sacct;

    /// Throws unless exactly one store was named.
    [[nodiscard]] const std::string& path() const;
};

struct ClusterOptions {
    double least_bytes = 100 * MiB;
    fleet::ClusteringRequest request;
};

void add_fleet_filters(Command& command, FleetOptions& options);
/// Those and --anonymize.
void add_fleet_options(Command& command, FleetOptions& options);
void add_sacct_option(Command& command, FleetOptions& options);
void add_cluster_options(Command& command, ClusterOptions& options);

/// `iosage fleet serve` checks them, and the program that it turns into reads them again.
struct ServeOptions {
    FleetOptions fleet;
    ClusterOptions cluster;
    /// Where to cut the hierarchy; empty for its most stable clusters.
    std::optional<float> epsilon;
    /// 0 for any that is free.
    int port = 0;
    Settings settings;
};

void add_serve_options(Command& command, ServeOptions& options);

} // namespace iosage::cli
