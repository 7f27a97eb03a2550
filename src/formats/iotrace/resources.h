#pragma once

#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// From the samples of all nodes. `origin` is Unix time. A quantity that was 0 throughout is left out.
std::vector<ResourceUse> resource_use(const std::vector<NodeIndex>& nodes, Nanoseconds origin, Nanoseconds runtime);

} // namespace iosage::iotrace
