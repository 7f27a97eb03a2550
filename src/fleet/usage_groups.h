#pragma once

#include "fleet/stats.h"

namespace iosage::fleet {

/// Sums the selected jobs by user, application and project, and gives `stats` its rankings of those. Returns
/// the node-hours that all can save.
double rank_groups(const History& history, const Store& store, const StatsRequest& request, const Aliases& aliases,
                   Stats& stats);

} // namespace iosage::fleet
