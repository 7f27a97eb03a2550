#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "support/ml/distance_kernels.h"
#include "support/ml/hierarchy.h"

namespace iosage::testing::hierarchy_test {
namespace {

using Labels = std::vector<std::uint32_t>;

constexpr std::size_t columns = 4;
constexpr std::uint32_t out = ml::Hierarchy::outlier;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Points around `groups` centres, on a grid of `steps` a side: a coarse one gives ties and duplicates.
std::vector<float> scattered(std::size_t rows, unsigned groups, unsigned steps, unsigned seed = 1) {
    std::mt19937 random(seed);
    std::vector<float> values;
    for (std::size_t row = 0; row < rows; ++row) {
        const auto group = random() % groups;
        for (std::size_t column = 0; column < columns; ++column) {
            values.push_back(static_cast<float>(group * (2 * column + 1) % 11) +
                             static_cast<float>(random() % steps) / static_cast<float>(steps));
        }
    }
    return values;
}

float length(const float* a, const float* b) {
    float sum = 0;
    for (std::size_t column = 0; column < columns; ++column) {
        sum += std::abs(a[column] - b[column]);
    }
    return sum;
}

using Matrix = std::vector<std::vector<float>>;

Matrix all_weights(const std::vector<float>& values, std::size_t neighbours) {
    const std::size_t count = values.size() / columns;
    Matrix weights(count, std::vector<float>(count));
    std::vector<float> cores;
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < count; ++b) {
            weights[a][b] = length(&values[a * columns], &values[b * columns]);
        }
        std::vector<float> own = weights[a];
        float* core = &own[std::min(neighbours, count - 1)];
        std::nth_element(own.data(), core, own.data() + count);
        cores.push_back(*core);
    }
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < count; ++b) {
            weights[a][b] = std::max(weights[a][b], std::max(cores[a], cores[b]));
        }
    }
    return weights;
}

std::vector<ml::Edge> prim(const Matrix& weights) {
    std::vector<ml::Edge> waiting;
    std::vector<ml::Edge> tree;
    for (std::uint32_t point = 1; point < weights.size(); ++point) {
        waiting.push_back({0, point, weights[0][point]});
    }
    while (!waiting.empty()) {
        std::swap(*std::ranges::min_element(waiting, {}, &ml::Edge::weight), waiting.back());
        tree.push_back(waiting.back());
        waiting.pop_back();
        const std::uint32_t added = tree.back().b;
        for (ml::Edge& edge : waiting) {
            edge = weights[added][edge.b] < edge.weight ? ml::Edge{added, edge.b, weights[added][edge.b]} : edge;
        }
    }
    return tree;
}

/// Names each group after its first point.
Labels renamed(const Labels& labels) {
    Labels names;
    for (const std::uint32_t label : labels) {
        names.push_back(label == out ? out
                                     : static_cast<std::uint32_t>(std::ranges::find(labels, label) - labels.begin()));
    }
    return names;
}

/// `tree` is in the order in which Prim's algorithm grew it.
Labels groups_of_five(const std::vector<ml::Edge>& tree, float distance) {
    Labels labels(tree.size() + 1);
    std::vector<std::size_t> sizes(labels.size());
    sizes[0] = 1;
    for (const ml::Edge& edge : tree) {
        labels[edge.b] = edge.weight > distance ? edge.b : labels[edge.a];
        ++sizes[labels[edge.b]];
    }
    std::ranges::replace_if(labels, [&](std::uint32_t label) { return sizes[label] < 5; }, out);
    return renamed(labels);
}

void expect_as_prim(const std::vector<float>& values, std::size_t neighbours) {
    const Matrix weights = all_weights(values, neighbours);
    const std::vector<ml::Edge> expected = prim(weights);
    std::vector<ml::Edge> sorted = expected;
    std::ranges::sort(sorted, {}, &ml::Edge::weight);
    const std::vector<ml::Edge> tree = ml::spanning_tree({values, columns}, neighbours, 0);
    ASSERT_EQ(tree.size(), sorted.size());
    for (std::size_t at = 0; at < tree.size(); ++at) {
        ASSERT_EQ(tree[at].weight, sorted[at].weight);
        ASSERT_EQ(tree[at].weight, weights[tree[at].a][tree[at].b]);
    }
    const ml::Hierarchy hierarchy = ml::condense(tree, weights.size(), 5);
    for (std::size_t step = 0; step <= 8 && weights.size() >= 5; ++step) {
        const float distance = tree[(tree.size() - 1) * step / 8].weight;
        EXPECT_EQ(renamed(hierarchy.cut(distance)), groups_of_five(expected, distance)) << distance;
    }
}

TEST(SpanningTree, MatchesPrimOnClusteredAndDiffusePoints) {
    expect_as_prim(scattered(400, 9, 1000), 10);
    expect_as_prim(scattered(300, 1, 1000), 10);
    expect_as_prim(scattered(300, 3, 1000), 1);
    expect_as_prim(scattered(150, 3, 1000), 0);
    expect_as_prim(scattered(150, 3, 1000), 70);
}

TEST(SpanningTree, MatchesPrimWithTiesAndDuplicates) {
    expect_as_prim(scattered(300, 2, 4), 3);
    expect_as_prim(scattered(400, 3, 2), 10);
    expect_as_prim(scattered(100, 9, 1), 10);
}

TEST(SpanningTree, TakesFewerPointsThanNeighbours) {
    for (const std::size_t rows : {1U, 2U, 3U, 10U, 11U, 32U, 33U}) {
        expect_as_prim(scattered(rows, 2, 1000), 10);
    }
    EXPECT_TRUE(ml::spanning_tree({{}, columns}, 10, 0).empty());
}

TEST(SpanningTree, IsTheSameOnAnyNumberOfThreads) {
    const std::vector<float> values = scattered(1500, 9, 4);
    EXPECT_TRUE(
        std::ranges::equal(ml::spanning_tree({values, columns}, 5, 1), ml::spanning_tree({values, columns}, 5, 4),
                           [](ml::Edge a, ml::Edge b) { return a.a == b.a && a.b == b.b && a.weight == b.weight; }));
}

TEST(SpanningTree, SurvivesOverflowAndRefusesNaN) {
    std::vector<float> values{-3e38F, 3e38F};
    EXPECT_EQ(ml::spanning_tree({values, 1}, 1, 0).at(0).weight, std::numeric_limits<float>::max());
    values.push_back(NAN);
    EXPECT_THROW(ml::spanning_tree({values, 1}, 1, 0), std::invalid_argument);
}

TEST(NearestRows, FindsTheFirstOfTheNearest) {
    for (const unsigned steps : {2U, 1000U}) {
        const std::vector<float> reference = scattered(300, 5, steps);
        const std::vector<float> queries = scattered(200, 7, 2 * steps, 2);
        const auto nearest = ml::nearest_rows({reference, columns}, {queries, columns}, 0);
        ASSERT_EQ(nearest.size(), 200U);
        for (std::size_t query = 0; query < nearest.size(); ++query) {
            std::vector<float> lengths;
            for (std::size_t at = 0; at < reference.size(); at += columns) {
                lengths.push_back(length(&reference[at], &queries[query * columns]));
            }
            const auto least = std::ranges::min_element(lengths);
            ASSERT_EQ(nearest[query].row, least - lengths.begin());
            ASSERT_EQ(nearest[query].distance, *least);
        }
        EXPECT_TRUE(ml::nearest_rows({reference, columns}, {{}, columns}, 0).empty());
    }
}

TEST(DistanceKernels, AllRoundAsAPlainLoopDoes) {
    const std::vector<float> block = scattered(ml::lanes, 3, 1000);
    const std::vector<float> other = scattered(ml::lanes, 3, 1000, 2);
    const std::vector<float> box{0.1F, 0.7F, 1, 3.3F, 0, 20, 5.5F, 5.5F};
    ml::Lanes to_point{};
    ml::Lanes to_box{};
    ml::LaneSet nearer_than_first = 0;
    ml::LaneSet nearer_to_box = 0;
    for (std::size_t lane = 0; lane < ml::lanes; ++lane) {
        for (std::size_t column = 0; column < columns; ++column) {
            const float value = block[column * ml::lanes + lane];
            to_point[lane] += std::abs(value - other[column * ml::lanes]);
            to_box[lane] += std::abs(value - std::clamp(value, box[2 * column], box[2 * column + 1]));
        }
        nearer_than_first |= ml::LaneSet{to_point[lane] < to_point[0]} << lane;
        nearer_to_box |= ml::LaneSet{to_box[lane] < to_point[lane]} << lane;
    }
    for (const ml::DistanceKernels& kernels : ml::distance_kernels()) {
        SCOPED_TRACE(kernels.name);
        ml::Lanes distances{};
        EXPECT_EQ(kernels.to_point(block.data(), other.data(), columns, to_point[0], distances), nearer_than_first);
        EXPECT_EQ(distances, to_point);
        kernels.to_box(block.data(), box.data(), columns, distances);
        EXPECT_EQ(distances, to_box);
        EXPECT_EQ(kernels.less(to_box, to_point), nearer_to_box);
    }
}

TEST(Hierarchy, SplitsOnlyWhereBothSidesAreLargeEnough) {
    const std::vector<ml::Edge> tree{{0, 1, 1}, {3, 4, 2}, {1, 2, 3}, {2, 3, 5}, {4, 5, 8}};
    ml::Hierarchy hierarchy = ml::condense(tree, 6, 2);
    ASSERT_EQ(hierarchy.clusters.size(), 3U);
    EXPECT_EQ(hierarchy.clusters[0].children, (Labels{1, 2}));
    EXPECT_EQ(hierarchy.clusters[0].birth, infinity);
    EXPECT_EQ(hierarchy.clusters[1].birth, 5);
    EXPECT_EQ(hierarchy.clusters[1].size, 3U);
    EXPECT_EQ(hierarchy.cut(infinity), Labels(6, 0));
    EXPECT_EQ(hierarchy.cut(5), (Labels{0, 0, 0, 0, 0, out}));
    EXPECT_EQ(hierarchy.cut(4), (Labels{1, 1, 1, 2, 2, out}));
    EXPECT_EQ(hierarchy.cut(1), (Labels{1, 1, out, out, out, out}));
    hierarchy.places.push_back({2, 2.5F});
    EXPECT_EQ(hierarchy.cut(4).back(), 2U);
}

TEST(Hierarchy, HasNoClusterThatEndsWhereItIsBorn) {
    const std::vector<ml::Edge> tree{{0, 1, 1}, {2, 3, 2}, {1, 2, 2}};
    EXPECT_EQ(ml::condense(tree, 4, 2).clusters.size(), 1U);
}

TEST(Hierarchy, TakesOnePointOrNone) {
    EXPECT_EQ(ml::condense({}, 0, 5).clusters.size(), 1U);
    EXPECT_TRUE(ml::condense({}, 0, 5).cut(1).empty());
    EXPECT_EQ(ml::condense({}, 1, 5).cut(1), Labels{0});
}

TEST(Hierarchy, TakesALongChainOfIdenticalPoints) {
    const std::vector<float> values(20'000, 1);
    const ml::Hierarchy hierarchy = ml::condense(ml::spanning_tree({values, 1}, 10, 0), values.size(), 5);
    EXPECT_EQ(hierarchy.clusters.size(), 1U);
    EXPECT_EQ(hierarchy.cut(0), Labels(values.size(), 0));
}

} // namespace
} // namespace iosage::testing::hierarchy_test
