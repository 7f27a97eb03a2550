#include "support/ml/box_tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace iosage::ml {
namespace {

using Rows = std::span<std::uint32_t>;

/// For each row, the first that equals it.
std::vector<std::uint32_t> originals_of(Points points) {
    std::vector<std::uint32_t> order(points.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
        return std::ranges::lexicographical_compare(points[a], points[b]);
    });
    std::vector<std::uint32_t> originals(order.size());
    std::uint32_t original = order.front();
    for (const std::uint32_t row : order) {
        original = std::ranges::equal(points[row], points[original]) ? original : row;
        originals[row] = original;
    }
    return originals;
}

/// By the mean deviation in a sample, as that is what a column adds to a Manhattan distance.
std::uint32_t most_varied_column(Points points, Rows rows) {
    // Enough to rank the columns; the choice affects only the speed of searches.
    constexpr std::size_t sample = 128;
    const std::size_t count = std::min(sample, rows.size());
    std::vector<double> means(points.columns);
    std::vector<double> deviations(points.columns);
    for (std::size_t at = 0; at < count; ++at) {
        const auto values = points[rows[at * rows.size() / count]];
        std::ranges::transform(means, values, means.begin(), std::plus{});
    }
    std::ranges::transform(means, means.begin(), [&](double sum) { return sum / static_cast<double>(count); });
    for (std::size_t at = 0; at < count; ++at) {
        const auto values = points[rows[at * rows.size() / count]];
        for (std::size_t column = 0; column < points.columns; ++column) {
            deviations[column] += std::abs(values[column] - means[column]);
        }
    }
    return static_cast<std::uint32_t>(std::ranges::max_element(deviations) - deviations.begin());
}

/// Sorts the rows by the column and returns how many go below: up to a clear gap, which keeps a cluster's box free
/// of other points, or else whole blocks up to the middle. Each side gets a share, so the depth is logarithmic.
std::size_t split(Points points, Rows rows, std::size_t column) {
    constexpr std::size_t least_share = 16;
    // As a share of the column's range. Few rows leave wider gaps by chance.
    const float clear_gap = rows.size() > 4 * lanes ? 1.0F / 32 : 1.0F / 4;
    std::vector<std::pair<float, std::uint32_t>> sorted(rows.size());
    std::ranges::transform(rows, sorted.begin(),
                           [&](std::uint32_t row) { return std::pair(points[row][column], row); });
    std::ranges::sort(sorted);
    std::ranges::transform(sorted, rows.begin(), [](const auto& entry) { return entry.second; });

    const std::size_t margin = rows.size() / least_share;
    std::size_t below = (rows.size() + lanes) / (2 * lanes) * lanes;
    float widest = clear_gap * (sorted.back().first - sorted.front().first);
    for (std::size_t at = margin; at <= rows.size() - margin; ++at) {
        const float gap = sorted[at].first - sorted[at - 1].first;
        if (gap > widest) {
            widest = gap;
            below = at;
        }
    }
    return below;
}

void fill_leaf(BoxTree& tree, std::size_t node, Points points, Rows rows) {
    const std::size_t first = tree.slots();
    tree.nodes[node].first_slot = static_cast<std::uint32_t>(first);
    tree.nodes[node].used = first_lanes(rows.size());
    tree.rows.resize(first + lanes);
    tree.blocks.resize(tree.slots() / lanes * tree.columns);
    for (std::size_t lane = 0; lane < rows.size(); ++lane) {
        tree.rows[first + lane] = rows[lane];
        tree.slot_of_row[rows[lane]] = static_cast<std::uint32_t>(first + lane);
        for (std::size_t column = 0; column < tree.columns; ++column) {
            tree.blocks[first / lanes * tree.columns + column].values[lane] = points[rows[lane]][column];
        }
    }
}

void fit_boxes(BoxTree& tree) {
    tree.boxes.resize(tree.nodes.size() * 2 * tree.columns);
    for (std::size_t index = tree.nodes.size(); index-- > 0;) {
        const BoxTree::Node& node = tree.nodes[index];
        float* box = &tree.boxes[index * 2 * tree.columns];
        for (std::size_t column = 0; column < tree.columns; ++column) {
            const std::size_t low = 2 * column;
            const std::size_t high = low + 1;
            if (node.is_leaf()) {
                const auto range = std::ranges::minmax(std::span(tree.point(node.first_slot) + column * lanes,
                                                                 static_cast<std::size_t>(std::popcount(node.used))));
                box[low] = range.min;
                box[high] = range.max;
            } else {
                box[low] = std::min(tree.box(node.below)[low], tree.box(node.below + 1)[low]);
                box[high] = std::max(tree.box(node.below)[high], tree.box(node.below + 1)[high]);
            }
        }
    }
}

} // namespace

void require_finite(std::span<const float> values) {
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
        throw std::invalid_argument("a point to be clustered has a value that is not finite");
    }
}

BoxTree::BoxTree(Points points) : columns(points.columns), nodes(1), slot_of_row(points.size()) {
    require_finite(points.values);
    const std::vector<std::uint32_t> originals = originals_of(points);
    std::vector<std::uint32_t> distinct;
    for (std::uint32_t row = 0; row < originals.size(); ++row) {
        if (originals[row] == row) {
            distinct.push_back(row);
        }
    }
    for (std::vector<std::pair<std::size_t, Rows>> waiting{{0, distinct}}; !waiting.empty();) {
        const auto [node, own] = waiting.back();
        waiting.pop_back();
        if (own.size() <= lanes) {
            fill_leaf(*this, node, points, own);
            continue;
        }
        const std::uint32_t column = most_varied_column(points, own);
        const std::size_t count = split(points, own, column);
        const auto below = static_cast<std::uint32_t>(nodes.size());
        nodes[node] = {below, column, std::midpoint(points[own[count - 1]][column], points[own[count]][column])};
        nodes.resize(below + 2);
        waiting.emplace_back(below + 1, own.subspan(count));
        waiting.emplace_back(below, own.first(count));
    }
    fit_boxes(*this);
    copies.resize(slots());
    for (std::size_t row = 0; row < originals.size(); ++row) {
        slot_of_row[row] = slot_of_row[originals[row]];
        ++copies[slot_of_row[row]];
    }
}

std::uint32_t BoxTree::leaf_for(std::span<const float> values) const {
    std::uint32_t at = 0;
    while (!nodes[at].is_leaf()) {
        at = nodes[at].below + (values[nodes[at].column] > nodes[at].threshold ? 1 : 0);
    }
    return at;
}

} // namespace iosage::ml
