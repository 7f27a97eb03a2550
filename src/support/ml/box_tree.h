#pragma once

#include "support/ml/distance_kernels.h"
#include "support/ml/hierarchy.h"

namespace iosage::ml {

/// Throws std::invalid_argument otherwise: a NaN would break the sorts.
void require_finite(std::span<const float> values);

/// A k-d tree over the distinct rows of some points, with a bounding box for each node and a block for each leaf.
/// A distinct row is known by its slot: its block times `lanes`, plus its lane.
struct BoxTree {
    struct Node {
        /// The first of two adjacent children, which come after their parent; 0 in a leaf.
        std::uint32_t below = 0;
        std::uint32_t column = 0;
        float threshold = 0;
        /// Of a leaf.
        std::uint32_t first_slot = 0;
        LaneSet used = 0;

        [[nodiscard]] bool is_leaf() const { return below == 0; }
    };

    /// `points` must not be empty.
    explicit BoxTree(Points points);

    [[nodiscard]] std::size_t slots() const { return rows.size(); }
    /// The slot's first value. The others follow `lanes` apart.
    [[nodiscard]] const float* point(std::size_t slot) const {
        return &blocks[slot / lanes * columns].values[slot % lanes];
    }
    [[nodiscard]] const float* box(std::size_t node) const { return &boxes[node * 2 * columns]; }
    /// The leaf that the splits lead to.
    [[nodiscard]] std::uint32_t leaf_for(std::span<const float> values) const;

    std::size_t columns;
    DistanceKernels kernels = distance_kernels().back();
    std::vector<Node> nodes;
    std::vector<float> boxes;
    std::vector<BlockColumn> blocks;
    /// For each slot, the first row with its values, and how many have them: none if the slot is unused.
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> copies;
    std::vector<std::uint32_t> slot_of_row;
};

} // namespace iosage::ml
