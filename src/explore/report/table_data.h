#pragma once

#include "base/json_writer.h"
#include "explore/exploration.h"

namespace iosage::explore {

/// The fields "isCut", "views" and "texts", with the costliest share of the rows of each view and drill-down.
void write_table_data(JsonWriter& json, const Exploration& exploration, double share_kept);

} // namespace iosage::explore
