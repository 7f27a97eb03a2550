#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// `path` is the trace's folder, or its single file.
std::unique_ptr<Trace> open_raw_trace(const std::string& path);

} // namespace iosage::recorder
