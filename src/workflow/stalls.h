#pragma once

#include "formats/workflow/workflow.h"

namespace iosage::workflow {

/// A task that takes far longer than its work explains, going by the quicker tasks of its stage.
struct Stall {
    Index task = 0;
    /// Beyond what its work explains.
    double seconds = 0;
};

/// Of one stage's tasks. Empty if fewer than two have a CPU time, without which waiting cannot be told from work.
std::optional<std::vector<Stall>> find_stalls(const Workflow& workflow, const std::vector<Index>& tasks);

/// Its time on a core. Where a trace shows the wait for one, that counts too, as it is no wait for I/O.
std::optional<double> busy_seconds(const Task& task);

/// A task that keeps this much of one core busy computes, however many it was given.
inline constexpr double busy_core = 0.7;

} // namespace iosage::workflow
