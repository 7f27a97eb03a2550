#pragma once

#include "support/ml/box_tree.h"

namespace iosage::ml {

/// What surrounds a slot of a tree.
struct Core {
    struct Member {
        std::uint32_t slot = 0;
        float distance = 0;
    };

    float distance = 0;
    /// The nearest other slots, as many as it takes to hold the neighbours that are not copies of the point itself.
    std::vector<Member> members;
};

/// One for each slot. `neighbours` must be less than the number of rows.
std::vector<Core> core_distances(const BoxTree& tree, std::size_t neighbours, unsigned threads);

} // namespace iosage::ml
