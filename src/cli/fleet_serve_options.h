#pragma once

#include "cli/fleet_options.h"

namespace iosage::cli {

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
