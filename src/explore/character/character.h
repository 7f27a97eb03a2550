#pragma once

#include <vector>

#include "explore/character/rhythm.h"
#include "explore/dimension.h"

namespace iosage::explore {

/// A node, or where there are many, several neighbours.
struct NodeGroup {
    std::string first;
    std::string last;
    std::size_t nodes = 1;
};

/// Calls over time.
struct TimeSeries {
    double calls = 0;
    Rhythm rhythm;
    /// One for each of the Characterisation's time bins.
    std::vector<double> counts;
};

struct CallSeries {
    std::string call;
    TimeSeries whole;
    /// One for each of the Characterisation's groups.
    std::vector<TimeSeries> by_node;
};

/// The node of the lowest rank, or else the first by name, beside the median of the others.
struct FirstNode {
    enum class Load { less, same, more };

    std::string name;
    /// By calls, or by bytes where the calls are the same.
    Load load = Load::same;
    double calls = 0;
    double bytes = 0;
    double usual_calls = 0;
    double usual_bytes = 0;
    /// The calls of which it makes far more, the most frequent first.
    std::vector<std::string> own_calls;
};

/// How often a job makes each call, when, and on which node. Its size is bounded, whatever the job's.
struct Characterisation {
    /// At most 128 time bins.
    double bin_seconds = 0;
    std::size_t bins = 0;
    /// At most 32. The first node is always alone in its group.
    std::vector<NodeGroup> nodes;
    /// The most frequent first: at most 64 of `call_count`.
    std::vector<CallSeries> calls;
    std::size_t call_count = 0;
    /// Empty for one node.
    std::optional<FirstNode> first_node;
};

/// Sums each so many neighbours as leave at most `most` counts.
std::vector<double> coarsened(std::span<const double> counts, std::size_t most);

/// The aggregate must have times.
Characterisation characterise(const Aggregate& aggregate, const CellList& cells);

} // namespace iosage::explore
