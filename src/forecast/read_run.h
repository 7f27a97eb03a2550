#pragma once

#include "forecast/run.h"

namespace iosage::forecast {

struct ReadRun {
    Run run;
    /// About damage to the trace.
    std::vector<std::string> warnings;
};

/// The storage calls of a trace, or all its events if it has none: one stream for each node and process, with the
/// threads merged by time. The result is the same on any number of threads.
ReadRun read_run(const Trace& trace, unsigned threads);

} // namespace iosage::forecast
