#pragma once

#include <algorithm>
#include <limits>

#include "support/ml/box_tree.h"

namespace iosage::ml {

constexpr float unbounded = std::numeric_limits<float>::infinity();

/// Takes up to `lanes` queries through a tree together. One kernel call measures a box against them all, and a leaf
/// is fetched once for all, so that where boxes exclude nothing this is a blocked brute-force search.
class TreeSearch {
public:
    /// A search can be narrowed by a type with these functions.
    struct Everything {
        /// Those queries that need the node.
        [[nodiscard]] static LaneSet queries_for(std::uint32_t /*node*/, LaneSet queries) { return queries; }
        /// Those of the leaf's points that one of the queries may need, given the greatest of their bounds.
        [[nodiscard]] static LaneSet points_for(const BoxTree::Node& leaf, LaneSet /*queries*/, float /*bound*/) {
            return leaf.used;
        }
    };

    explicit TreeSearch(const BoxTree& tree) : tree_(tree), block_(tree.columns), box_(2 * tree.columns) {}

    /// Takes the next lane. The query's values lie `step` apart.
    void add(const float* query, std::size_t step, float bound) {
        for (std::size_t column = 0; column < tree_.columns; ++column) {
            const float value = block_[column].values[count_] = query[column * step];
            box_[2 * column] = count_ == 0 ? value : std::min(box_[2 * column], value);
            box_[2 * column + 1] = count_ == 0 ? value : std::max(box_[2 * column + 1], value);
        }
        bounds[count_++] = bound;
    }

    /// Calls `found(lane, slot, distance)` for those of the leaf's `points` that are nearer than the lane's bound.
    template <typename Found> void scan(std::size_t lane, const BoxTree::Node& leaf, LaneSet points, Found found) {
        Lanes distances;
        points &= tree_.kernels.to_point(tree_.point(leaf.first_slot), block() + lane, tree_.columns, bounds[lane],
                                         distances);
        for_each_lane(points, [&](std::size_t at) { report(lane, leaf.first_slot + at, distances[at], found); });
    }

    /// The same for all lanes and the whole tree.
    template <typename Found, typename Filter = Everything> void run(Found found, const Filter& filter = {}) {
        const auto less = tree_.kernels.less;
        for (std::vector<Step> waiting{{0, first_lanes(count_), {}}}; !waiting.empty();) {
            const Step& step = waiting.back();
            const BoxTree::Node& node = tree_.nodes[step.node];
            const LaneSet queries = filter.queries_for(step.node, step.queries & less(step.gaps, bounds));
            waiting.pop_back();
            if (queries == 0) {
                continue;
            }
            if (node.is_leaf()) {
                visit_leaf(node, queries, found, filter);
                continue;
            }
            const Step a = step_to(node.below, queries);
            const Step b = step_to(node.below + 1, queries);
            const bool is_a_nearer =
                std::popcount(queries & less(a.gaps, b.gaps)) >= std::popcount(queries & less(b.gaps, a.gaps));
            waiting.push_back(is_a_nearer ? b : a);
            waiting.push_back(is_a_nearer ? a : b);
        }
    }

    /// `found` lowers them.
    Lanes bounds{};

private:
    struct Step {
        std::uint32_t node;
        LaneSet queries;
        /// From each query to the node's box.
        Lanes gaps;
    };

    [[nodiscard]] const float* block() const { return block_.front().values.data(); }

    [[nodiscard]] Step step_to(std::uint32_t node, LaneSet queries) const {
        Step step{node, queries, {}};
        tree_.kernels.to_box(block(), tree_.box(node), tree_.columns, step.gaps);
        return step;
    }

    template <typename Found> void report(std::size_t lane, std::size_t slot, float distance, Found found) {
        if (distance < bounds[lane]) {
            found(lane, static_cast<std::uint32_t>(slot), distance);
        }
    }

    /// A few strays give a leaf a wide box, so its points are also measured against the queries' box. Then the
    /// smaller side is taken one by one, against the other's block.
    template <typename Found, typename Filter>
    void visit_leaf(const BoxTree::Node& leaf, LaneSet queries, Found found, const Filter& filter) {
        /// With fewer, measuring the box costs as much as it saves.
        constexpr int worth_a_box = 4;
        float bound = 0;
        for_each_lane(queries, [&](std::size_t lane) { bound = std::max(bound, bounds[lane]); });
        LaneSet points = filter.points_for(leaf, queries, bound);
        Lanes distances;
        if (std::min(std::popcount(queries), std::popcount(points)) >= worth_a_box) {
            Lanes limits;
            limits.fill(bound);
            tree_.kernels.to_box(tree_.point(leaf.first_slot), box_.data(), tree_.columns, distances);
            points &= tree_.kernels.less(distances, limits);
        }
        if (std::popcount(queries) <= std::popcount(points)) {
            for_each_lane(queries, [&](std::size_t lane) { scan(lane, leaf, points, found); });
            return;
        }
        for_each_lane(points, [&](std::size_t at) {
            const std::size_t slot = leaf.first_slot + at;
            const LaneSet near = tree_.kernels.to_point(block(), tree_.point(slot), tree_.columns, bound, distances);
            for_each_lane(near & queries, [&](std::size_t lane) { report(lane, slot, distances[lane], found); });
        });
    }

    const BoxTree& tree_;
    std::vector<BlockColumn> block_;
    /// Around the queries.
    std::vector<float> box_;
    std::size_t count_ = 0;
};

} // namespace iosage::ml
