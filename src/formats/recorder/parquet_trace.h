#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// Whether a file is Parquet from either converter of Recorder's traces: WisIO's, or Recorder's own.
bool is_parquet_of_calls(const std::string& path);

/// `path` is one of WisIO's files, or their folder.
std::unique_ptr<Trace> open_parquet_trace(const std::string& path);
/// The same, with another iosage-parquet than the one that was built with this program.
std::unique_ptr<Trace> open_parquet_trace_with(const std::string& path, const std::string& program);

} // namespace iosage::recorder
