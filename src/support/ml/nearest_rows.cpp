#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "support/ml/hierarchy.h"
#include "support/ml/tree_search.h"

namespace iosage::ml {
namespace {

struct Query {
    /// The leaf's first slot: in that order, leaves that follow each other are near each other.
    std::uint32_t position;
    std::uint32_t leaf;
    std::size_t row;
};

void answer(const BoxTree& tree, Points queries, std::span<const Query> group, std::vector<Neighbour>& nearest) {
    TreeSearch search(tree);
    std::array<Neighbour, lanes> best;
    best.fill({0, unbounded});
    // The first of equally near rows wins, so that an answer does not depend on the other queries.
    const auto found = [&](std::size_t lane, std::uint32_t slot, float distance) {
        if (distance < best[lane].distance || tree.rows[slot] < best[lane].row) {
            best[lane] = {tree.rows[slot], distance};
            search.bounds[lane] = std::nextafter(distance, unbounded);
        }
    };
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
        search.add(queries[group[lane].row].data(), 1, unbounded);
        const BoxTree::Node& leaf = tree.nodes[group[lane].leaf];
        search.scan(lane, leaf, leaf.used, found);
    }
    search.run(found);
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
        nearest[group[lane].row] = best[lane];
    }
}

} // namespace

std::vector<Neighbour> nearest_rows(Points reference, Points queries, unsigned threads) {
    require_finite(queries.values);
    const BoxTree tree(reference);
    std::vector<Query> order(queries.size());
    for (std::size_t row = 0; row < order.size(); ++row) {
        const std::uint32_t leaf = tree.leaf_for(queries[row]);
        order[row] = {tree.nodes[leaf].first_slot, leaf, row};
    }
    std::ranges::sort(order, {}, &Query::position);
    std::vector<Neighbour> nearest(order.size());
    run_in_order((order.size() + lanes - 1) / lanes, threads, [&](std::size_t group) -> Completion {
        const auto rest = std::span(order).subspan(group * lanes);
        answer(tree, queries, rest.first(std::min(lanes, rest.size())), nearest);
        return [] {};
    });
    return nearest;
}

} // namespace iosage::ml
