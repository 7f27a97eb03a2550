#pragma once

#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// Turns the notes on what the tracer could not see into warnings.
void explain_notes(const std::vector<NodeIndex>& nodes, TraceInfo& info);

} // namespace iosage::iotrace
