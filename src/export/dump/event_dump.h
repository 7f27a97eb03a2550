#pragma once

#include "base/output_file.h"
#include "core/events.h"
#include "render/format.h"

namespace iosage::exporting {

/// Streams a trace's calls, part by part, as tab-separated text, CSV or JSON. Returns the warnings about it.
std::vector<std::string> write_events(OutputFile& out, const Trace& trace, render::Format format);

} // namespace iosage::exporting
