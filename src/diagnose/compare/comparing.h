#pragma once

#include "diagnose/compare/comparison.h"
#include "diagnose/diagnoser.h"

namespace iosage::diagnose {

/// Each is a log, a trace, or a folder with one job's logs or trace.
Comparison compare_inputs(const std::string& before, const std::string& after, const Diagnoser& diagnoser,
                          unsigned threads);

} // namespace iosage::diagnose
