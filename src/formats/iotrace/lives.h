#pragma once

#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// A shell runs its last command in its own process. One that has started others before is given as two: the
/// shell, and that command as its child under the same id.
std::vector<ProcessLife> lives_of(const std::vector<NodeIndex>& nodes, Nanoseconds origin);

} // namespace iosage::iotrace
