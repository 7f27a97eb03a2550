#pragma once

#include "base/json_writer.h"
#include "explore/exploration.h"

namespace iosage::explore {

/// The fields "workload", "overlap", "heat", "phases", "balance" and "targets". They take less than 650 KB.
void write_chart_data(JsonWriter& json, const Exploration& exploration);

} // namespace iosage::explore
