#include "support/ml/forest.h"

#include <cmath>

namespace iosage::ml {

std::uint32_t TreeNode::next(std::span<const float> features) const {
    const float given = features[static_cast<std::size_t>(feature)];
    return given < value || (missing_goes_below && std::isnan(given)) ? below : above;
}

double Forest::margin(std::span<const float> features) const {
    double sum = 0;
    for (const std::uint32_t root : roots) {
        const TreeNode* node = &nodes[root];
        while (!node->is_leaf()) {
            node = &nodes[node->next(features)];
        }
        sum += node->value;
    }
    return sum;
}

double Forest::probability(std::span<const float> features) const {
    return 1 / (1 + std::exp(-margin(features)));
}

} // namespace iosage::ml
