#pragma once

#include "explore/aggregate/aggregate.h"

// The catalogue numbers things in the order of reading, which threads make a matter of chance. No result may depend on
// it.
namespace iosage::explore {

/// The new number for each old one.
struct Renumbering {
    std::vector<std::uint32_t> threads;
    std::vector<std::uint32_t> files;
    std::vector<std::uint32_t> calls;

    void apply_to(Cell& cell) const {
        cell.thread = threads[cell.thread];
        cell.file = files[cell.file];
        cell.kind = {calls[cell.kind.call()], cell.kind.size_bin(), cell.kind.is_random(), cell.kind.has_failed()};
    }
};

Renumbering put_names_in_order(Aggregate& aggregate);

/// Renumbers the cells of several parts, sorts them, and sums up those that are in more than one.
std::vector<Cell> join_in_order(std::vector<std::vector<Cell>> parts, const Renumbering& numbers, unsigned threads);

} // namespace iosage::explore
