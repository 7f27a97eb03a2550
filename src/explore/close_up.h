#pragma once

#include "explore/bottlenecks.h"

namespace iosage::explore {

/// Some calls of an aggregate in its short time bins, without their files. Where a thread's calls of one kind are
/// only partly among them, that part is taken to be the same in each time bin.
struct CloseUp {
    /// `whole` must have fine cells. `findings` may be null.
    CloseUp(const Aggregate& whole, const CellList& chosen, const Attribution* findings);

    Aggregate aggregate;
    CellList cells;
    Attribution attribution;
    bool is_estimate = false;
};

} // namespace iosage::explore
