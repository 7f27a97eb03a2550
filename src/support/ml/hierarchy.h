#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// HDBSCAN (Campello, Moulavi and Sander, 2013) under the Manhattan distance. No result depends on the number of
/// threads, of which 0 means one per core.
namespace iosage::ml {

/// Finite numbers, row after row.
struct Points {
    std::span<const float> values;
    std::size_t columns = 1;

    [[nodiscard]] std::size_t size() const { return values.size() / columns; }
    [[nodiscard]] std::span<const float> operator[](std::size_t row) const {
        return values.subspan(row * columns, columns);
    }
};

struct Neighbour {
    std::uint32_t row = 0;
    float distance = 0;
};

/// For each query, the nearest row of `reference`, which must not be empty.
std::vector<Neighbour> nearest_rows(Points reference, Points queries, unsigned threads);

struct Edge {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    float weight = 0;
};

/// The minimum spanning tree by rising weight. An edge weighs the greatest of its length and its ends' core
/// distances, which are to their `neighbours`th nearest other point, or to the furthest if there are fewer.
std::vector<Edge> spanning_tree(Points points, std::size_t neighbours, unsigned threads);

/// The condensed tree. It keeps distances and not their inverses, as identical points have none.
struct Hierarchy {
    struct Cluster {
        /// The root, which is the first, is its own parent. Any other comes after its parent.
        std::uint32_t parent = 0;
        /// None or two.
        std::vector<std::uint32_t> children;
        /// The distance at which it parts from its sibling; infinite for the root.
        float birth = 0;
        /// At birth.
        std::uint32_t size = 0;
    };
    struct Place {
        /// The last cluster that the point is in, and the distance below which it is in none.
        std::uint32_t cluster = 0;
        float distance = 0;
    };

    std::vector<Cluster> clusters;
    /// One for each point.
    std::vector<Place> places;

    static constexpr std::uint32_t outlier = UINT32_MAX;
    /// Each point's cluster when all edges longer than `distance` are cut.
    [[nodiscard]] std::vector<std::uint32_t> cut(float distance) const;
};

/// `tree` spans `points` points, of which there may be one or none.
Hierarchy condense(std::span<const Edge> tree, std::size_t points, std::size_t least_size);

} // namespace iosage::ml
