#include "support/ml/forest.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/limits.h"

namespace iosage::ml {
namespace {

void write_tree(JsonWriter& json, const Forest& forest, const TreeNode& node) {
    json.begin_array(JsonWriter::Layout::one_line);
    if (node.is_leaf()) {
        json.value(node.value).value(node.cover);
    } else {
        json.value(node.feature).value(node.value).value(node.missing_goes_below ? 1 : 0).value(node.cover);
        write_tree(json, forest, forest.nodes[node.below]);
        write_tree(json, forest, forest.nodes[node.above]);
    }
    json.end_array();
}

float read_float(const Node& number, float lowest = std::numeric_limits<float>::lowest()) {
    return static_cast<float>(number.number(lowest, std::numeric_limits<float>::max()));
}

std::uint32_t read_tree(const Node& tree, std::size_t feature_count, std::size_t depth, Forest& forest) {
    const std::vector<Node>& fields = tree.items();
    if ((fields.size() != 2 && fields.size() != 6) || depth > limits::tree_depth) {
        throw tree.error(fmt::format("a tree is malformed, or deeper than {} levels", limits::tree_depth),
                         "train the model again");
    }
    const auto position = static_cast<std::uint32_t>(forest.nodes.size());
    forest.nodes.emplace_back();
    TreeNode node;
    if (fields.size() == 2) {
        node.value = read_float(fields[0]);
        node.cover = read_float(fields[1], 0);
    } else {
        node.feature = static_cast<std::int32_t>(fields[0].integer(0, static_cast<std::int64_t>(feature_count) - 1));
        node.value = read_float(fields[1]);
        node.missing_goes_below = fields[2].integer(0, 1) == 1;
        node.cover = read_float(fields[3], std::numeric_limits<float>::min());
        node.below = read_tree(fields[4], feature_count, depth + 1, forest);
        node.above = read_tree(fields[5], feature_count, depth + 1, forest);
    }
    forest.nodes[position] = node;
    return position;
}

} // namespace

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

void write_forest(JsonWriter& json, const Forest& forest) {
    json.begin_array();
    for (const std::uint32_t root : forest.roots) {
        write_tree(json, forest, forest.nodes[root]);
    }
    json.end_array();
}

Forest read_forest(const Node& trees, std::size_t feature_count) {
    Forest forest;
    for (const Node& tree : trees.items()) {
        forest.roots.push_back(read_tree(tree, feature_count, 0, forest));
    }
    return forest;
}

} // namespace iosage::ml
