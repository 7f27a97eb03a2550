#pragma once

#include "base/output_file.h"
#include "model/events.h"
#include "report/format.h"

namespace iosage {

/// Streams a trace's calls, part by part, as tab-separated text, CSV or JSON. Returns the warnings about it.
std::vector<std::string> write_events(OutputFile& out, const Trace& trace, Format format);

} // namespace iosage
