#pragma once

#include "workflow/analysis.h"

namespace iosage::workflow {

/// Sets the basis, and the savings of the stages that weigh most in it, by replaying the run with each one fixed.
void estimate_savings(Analysis& analysis, const TaskGraph& graph, const Rules& rules);

/// 0 for a task that failed or has none.
std::vector<double> runtimes_of(const Workflow& workflow);

} // namespace iosage::workflow
