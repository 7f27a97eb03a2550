#pragma once

#include "app/diagnose/diagnoser.h"
#include "validate/comparison.h"

namespace iosage {

/// Each is a log, a trace, or a folder with one job's logs or trace.
Comparison compare_inputs(const std::string& before, const std::string& after, const Diagnoser& diagnoser,
                          unsigned threads);

} // namespace iosage
