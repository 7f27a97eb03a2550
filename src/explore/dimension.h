#pragma once

#include <functional>

#include "explore/aggregate/aggregate.h"

namespace iosage::explore {

/// Indices into an aggregate's cells, ascending.
using CellList = std::vector<std::uint32_t>;

/// A way to sort cells into subjects: by file, by node, by time bin.
struct Dimension {
    std::string name;
    std::size_t subject_count = 0;
    std::function<std::uint32_t(const Cell&)> subject_of;
    std::function<std::string(std::uint32_t subject)> name_of;
};

inline constexpr std::array<std::string_view, 10> dimension_names{"file", "process",     "time",   "family", "folder",
                                                                  "node", "application", "thread", "layer",  "call"};

/// One of `dimension_names`. It points into the aggregate.
Dimension make_dimension(const Aggregate& aggregate, std::string_view name);

} // namespace iosage::explore
