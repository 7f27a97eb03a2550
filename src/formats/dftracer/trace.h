#pragma once

#include <memory>

#include "base/input_file.h"
#include "core/events.h"

namespace iosage::dftracer {

/// Whether a text, already inflated, starts as a DFTracer trace does.
bool looks_like_trace(std::string_view head);

/// The files of one job, plain or gzipped, as one trace named `source`. Each is a part, and is open only while it is
/// read.
std::unique_ptr<Trace> open_trace(std::vector<std::string> paths, std::string source);

/// The same for one input that is open already, such as standard input.
std::unique_ptr<Trace> open_trace(InputFile file);

} // namespace iosage::dftracer
