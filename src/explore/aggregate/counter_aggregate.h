#pragma once

#include "core/profile.h"
#include "explore/aggregate/aggregate.h"

namespace iosage::explore {

/// For a log without events. Calls and bytes are exact; their time is shared among the size classes by estimate.
Aggregate aggregate_counters(const Profile& profile);

/// The storage layer's heatmaps; without bins if the log has none.
Timeline heatmap_timeline(const Profile& profile);

/// Notes on which storage targets the aggregate's files lie.
void add_targets(Aggregate& aggregate, const Profile& profile);

} // namespace iosage::explore
