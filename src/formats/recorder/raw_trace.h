#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// Its folder, its recorder.mt, or its single file. Also true for the old versions that opening refuses by name.
bool is_raw_trace(const std::string& path);
std::unique_ptr<Trace> open_raw_trace(const std::string& path);

} // namespace iosage::recorder
