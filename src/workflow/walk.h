#pragma once

#include "workflow/graph.h"

namespace iosage::workflow {

struct Walk {
    /// Each task follows its parents.
    std::vector<Index> order{};
    std::vector<Index> depths{};
    /// The first cycle met, in which each task's parent follows it.
    std::vector<Index> cycle{};
    /// Pairs of a task and a parent, without which there is no cycle. The order and the depths leave them out.
    std::vector<std::pair<Index, Index>> closing_edges{};
};

enum class WalkFrom : std::uint8_t { first_task, last_task };

/// Depth first, without recursion: a chain may be a million tasks long.
Walk walk_graph(std::size_t count, const ParentsOf& parents_of, WalkFrom start = WalkFrom::first_task);

} // namespace iosage::workflow
