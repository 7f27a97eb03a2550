#pragma once

#include <memory>

#include "core/events.h"

namespace iosage::recorder {

/// Whether a path is a raw trace (its folder, or recorder.dat), its text (the folder, or one rank's file), or
/// WisIO's Parquet form (the folder, or one file). It is also true for Recorder's forms that `open_trace`
/// refuses by name. It never throws, and is quick for other folders.
bool is_trace(const std::string& path);

/// Where a folder has both, the raw trace is preferred to its text.
std::unique_ptr<Trace> open_trace(const std::string& path);

} // namespace iosage::recorder
