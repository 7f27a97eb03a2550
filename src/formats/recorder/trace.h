#pragma once

#include <memory>
#include <string>

#include "core/events.h"

namespace iosage::recorder {

/// A raw trace's folder, its recorder.mt, or its single file. Also true for the old versions that opening refuses.
bool is_raw_trace(const std::string& path);
std::unique_ptr<Trace> open_raw_trace(const std::string& path);

/// One rank's file as recorder2text prints it, a folder of such files named RANK.txt, or a folder with that as _text.
bool is_text_trace(const std::string& path);
std::unique_ptr<Trace> open_text_trace(const std::string& path);

/// A file from either converter of Recorder's traces, or their folder. Only WisIO's can be opened, not Recorder's own.
bool is_parquet_trace(const std::string& path);
std::unique_ptr<Trace> open_parquet_trace(const std::string& path);
/// The same, with another iosage-parquet than the one that was built with this program.
std::unique_ptr<Trace> open_parquet_trace_with(const std::string& path, const std::string& program);

} // namespace iosage::recorder
