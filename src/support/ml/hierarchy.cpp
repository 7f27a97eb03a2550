#include "support/ml/hierarchy.h"

#include <algorithm>
#include <array>
#include <limits>

#include "support/ml/disjoint_sets.h"

namespace iosage::ml {
namespace {

/// A point, or what an edge makes of two earlier groups.
struct Group {
    std::array<std::uint32_t, 2> parts{};
    float distance = 0;
    std::uint32_t size = 1;
    /// Whether each part still holds a cluster below `distance`. Its size does not tell: equal edges may have put it
    /// together from small pieces, and such a cluster would exist only in some orders of these edges.
    std::array<bool, 2> lasts{};
};

/// The single-linkage tree: the points, then a group for each edge.
std::vector<Group> merge_groups(std::span<const Edge> tree, std::size_t points, std::size_t least_size) {
    std::vector<Group> groups(points);
    groups.reserve(points + tree.size());
    DisjointSets sets(points + tree.size());
    for (const Edge& edge : tree) {
        Group group{{sets.root_of(edge.a), sets.root_of(edge.b)}, edge.weight, 0};
        for (std::size_t side = 0; side < 2; ++side) {
            const Group& part = groups[group.parts[side]];
            group.size += part.size;
            group.lasts[side] = part.distance < edge.weight ? part.size >= least_size : part.lasts[0] || part.lasts[1];
            sets.attach(group.parts[side], static_cast<std::uint32_t>(groups.size()));
        }
        groups.push_back(group);
    }
    return groups;
}

} // namespace

Hierarchy condense(std::span<const Edge> tree, std::size_t points, std::size_t least_size) {
    // A lone point is never a cluster.
    const std::vector<Group> groups = merge_groups(tree, points, std::max<std::size_t>(least_size, 2));
    Hierarchy hierarchy;
    auto& clusters = hierarchy.clusters;
    clusters.push_back({0, {}, std::numeric_limits<float>::infinity(), static_cast<std::uint32_t>(points)});
    std::vector<Hierarchy::Place> places(groups.size());
    std::vector<bool> has_fallen(groups.size());
    for (std::size_t index = groups.size(); index-- > points;) {
        const Group& group = groups[index];
        const Hierarchy::Place place = places[index];
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t part = group.parts[side];
            places[part] = has_fallen[index] ? place : Hierarchy::Place{place.cluster, group.distance};
            has_fallen[part] = !group.lasts[side];
            if (group.lasts[0] && group.lasts[1]) {
                places[part].cluster = static_cast<std::uint32_t>(clusters.size());
                clusters[place.cluster].children.push_back(places[part].cluster);
                clusters.push_back({place.cluster, {}, group.distance, groups[part].size});
            }
        }
    }
    places.resize(points);
    hierarchy.places = std::move(places);
    return hierarchy;
}

std::vector<std::uint32_t> Hierarchy::cut(float distance) const {
    std::vector<std::uint32_t> alive(clusters.size());
    for (std::uint32_t index = 1; index < clusters.size(); ++index) {
        alive[index] = clusters[index].birth > distance ? index : alive[clusters[index].parent];
    }
    std::vector<std::uint32_t> labels(places.size());
    std::ranges::transform(places, labels.begin(),
                           [&](Place place) { return place.distance > distance ? outlier : alive[place.cluster]; });
    return labels;
}

} // namespace iosage::ml
