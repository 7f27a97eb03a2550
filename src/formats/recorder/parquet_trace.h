#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// A file from either converter of Recorder's traces, or their folder. Only WisIO's can be opened, not Recorder's own.
bool is_parquet_trace(const std::string& path);
std::unique_ptr<Trace> open_parquet_trace(const std::string& path);
/// The same, with another iosage-parquet than the one that was built with this program.
std::unique_ptr<Trace> open_parquet_trace_with(const std::string& path, const std::string& program);

} // namespace iosage::recorder
