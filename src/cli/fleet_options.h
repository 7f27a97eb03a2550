#pragma once

#include "base/units.h"
#include "cli/common_options.h"
#include "fleet/clustering.h"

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

void add_fleet_options(Command& command, FleetOptions& options);
void add_sacct_option(Command& command, FleetOptions& options);
void add_cluster_options(Command& command, ClusterOptions& options);

/// The names that the column `patterns` can hold with these cards.
std::vector<std::string> stored_pattern_names(const Settings& settings);
/// Throws if the filter names another, or can match no day.
void check_filter(const fleet::Filter& filter, const std::vector<std::string>& known);

} // namespace iosage::cli
