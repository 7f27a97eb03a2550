#pragma once

#include <memory>

#include "core/events.h"

namespace iosage::formats {

/// The DXT of the logs that one job's processes left, as one trace. Each log's ranks follow those of the logs that
/// started before it, as when their counters are merged.
std::unique_ptr<Trace> open_log_set(const std::vector<std::string>& paths, const std::string& source);

} // namespace iosage::formats
