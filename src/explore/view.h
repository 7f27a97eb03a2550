#pragma once

#include "explore/bottlenecks.h"

namespace iosage::explore {

/// What every view is measured against.
struct ViewBasis {
    const Aggregate& aggregate;

    const Attribution& attribution;
    /// After the time lost, rank by the summed time instead of the slowest thread's.
    bool ranks_by_sum = false;
};

/// `shown_cells`, if given, gets the cells of each subject that is listed.
View build_view(const ViewBasis& basis, const Dimension& dimension, const CellList& cells, std::size_t most_subjects,
                std::vector<CellList>* shown_cells = nullptr);

Charts build_charts(const ViewBasis& basis, const CellList& cells, const Timeline& timeline);

} // namespace iosage::explore
