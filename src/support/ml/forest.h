#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/json_writer.h"
#include "base/node.h"

namespace iosage::ml {

struct TreeNode {
    static constexpr std::int32_t leaf = -1;

    std::int32_t feature = leaf;
    /// A split's threshold, or a leaf's output.
    float value = 0;
    /// Positions in the forest, after the node's own. A feature under the threshold goes `below`.
    std::uint32_t below = 0;
    std::uint32_t above = 0;
    bool missing_goes_below = false;
    /// The training weight that passed through, which attributions average over.
    float cover = 0;

    [[nodiscard]] bool is_leaf() const { return feature == leaf; }
    [[nodiscard]] std::uint32_t next(std::span<const float> features) const;
};

/// Boosted trees, flat, so that predicting needs no library. Missing features are NaN.
struct Forest {
    std::vector<TreeNode> nodes;
    std::vector<std::uint32_t> roots;

    /// The sum of the leaves reached: log-odds, for a classifier.
    [[nodiscard]] double margin(std::span<const float> features) const;
    [[nodiscard]] double probability(std::span<const float> features) const;
};

/// A tree is a nested list: a leaf is [output, cover], and a split is
/// [feature, threshold, 1 if a missing value goes below, cover, tree below, tree above].
void write_forest(JsonWriter& json, const Forest& forest);
Forest read_forest(const Node& trees, std::size_t feature_count);

/// Each feature's share of the margin's distance from its training mean: exact SHAP values, by the
/// path-dependent method of Lundberg, Erion and Lee (arXiv:1802.03888).
std::vector<double> attributions(const Forest& forest, std::span<const float> features);

} // namespace iosage::ml
