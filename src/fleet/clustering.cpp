#include "fleet/clustering.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/hash.h"

namespace iosage::fleet {
namespace {

/// The defaults of Gauge (del Rosario et al., PDSW 2020).
constexpr std::size_t neighbours = 10;
constexpr std::size_t least_cluster_jobs = 5;
constexpr double least_node_share = 1000.0 / 90'000;
constexpr float least_node_epsilon = 1;

std::vector<std::pair<std::string, std::size_t>> commonest(const JobTable& table, const Rows& rows,
                                                           std::uint32_t JobTable::Job::* field,
                                                           const std::vector<std::string>& names) {
    constexpr std::size_t most = 5;
    std::vector<std::size_t> counts(names.size());
    for (const std::uint32_t row : rows) {
        ++counts[table.jobs[row].*field];
    }
    std::vector<std::pair<std::string, std::size_t>> found;
    for (auto best = std::ranges::max_element(counts); found.size() < most && best != counts.end() && *best > 0;
         best = std::ranges::max_element(counts)) {
        found.emplace_back(names[static_cast<std::size_t>(best - counts.begin())], std::exchange(*best, 0));
    }
    return found;
}

/// Gives each job that is not in the sample the place of its nearest there, or one higher up if it lies further away.
void place_the_rest(Clustering& clustering, const Rows& all, ml::Points sample, unsigned threads) {
    ml::Hierarchy& hierarchy = clustering.hierarchy;
    const std::vector<ml::Neighbour> nearest =
        ml::nearest_rows(sample, {clustering.table.values_of(all), sample.columns}, threads);
    std::vector<ml::Hierarchy::Place> places(nearest.size());
    for (std::size_t row = 0; row < places.size(); ++row) {
        ml::Hierarchy::Place& place = places[row] = hierarchy.places[nearest[row].row];
        place.distance = std::max(place.distance, nearest[row].distance);
        while (place.distance > hierarchy.clusters[place.cluster].birth) {
            place.cluster = hierarchy.clusters[place.cluster].parent;
        }
    }
    for (std::size_t index = 0; index < clustering.sample.size(); ++index) {
        places[clustering.sample[index]] = hierarchy.places[index];
    }
    hierarchy.places = std::move(places);
    for (ml::Hierarchy::Cluster& cluster : hierarchy.clusters) {
        cluster.size = 0;
    }
    for (const ml::Hierarchy::Place& place : hierarchy.places) {
        ++hierarchy.clusters[place.cluster].size;
    }
    for (std::size_t cluster = hierarchy.clusters.size() - 1; cluster > 0; --cluster) {
        hierarchy.clusters[hierarchy.clusters[cluster].parent].size += hierarchy.clusters[cluster].size;
    }
}

/// Adds the node that starts at a cluster, and those below it. There are few, as each holds over 1% of the jobs.
std::uint32_t add_node(Clustering& clustering, std::uint32_t top, std::optional<std::uint32_t> parent,
                       std::vector<std::optional<std::uint32_t>>& node_starting_at) {
    const std::vector<ml::Hierarchy::Cluster>& clusters = clustering.hierarchy.clusters;
    const auto node = static_cast<std::uint32_t>(clustering.tree.size());
    clustering.tree.push_back({.parent = parent, .epsilon = clusters[top].birth});
    node_starting_at[top] = node;
    std::vector<std::uint32_t> shown{top};
    while (shown.size() == 1) {
        shown = clusters[shown[0]].children;
        std::erase_if(shown, [&](std::uint32_t child) {
            return clusters[child].size < clustering.least_node_jobs || clusters[child].birth <= least_node_epsilon;
        });
    }
    std::ranges::stable_sort(shown, std::greater(), [&](std::uint32_t child) { return clusters[child].size; });
    for (const std::uint32_t child : shown) {
        const std::uint32_t added = add_node(clustering, child, node, node_starting_at);
        clustering.tree[node].children.push_back(added);
    }
    if (!parent) {
        clustering.tree[node].epsilon = shown.empty() ? 0 : clusters[shown[0]].birth;
    }
    clustering.tree[node].end = static_cast<std::uint32_t>(clustering.tree.size());
    return node;
}

std::vector<Clustering::Group> stable_groups(const Clustering& clustering) {
    const std::vector<TreeNode>& tree = clustering.tree;
    const auto density = [](float distance) { return 1.0 / std::max(distance, least_node_epsilon); };
    const auto end_of = [&](const TreeNode& node) {
        return node.children.empty() ? 0 : tree[node.children[0]].epsilon;
    };
    // A job that leaves with a cluster too small to show leaves at that cluster's birth.
    std::vector<float> shed_at(clustering.hierarchy.clusters.size());
    for (std::size_t number = 1; number < shed_at.size(); ++number) {
        const ml::Hierarchy::Cluster& cluster = clustering.hierarchy.clusters[number];
        shed_at[number] =
            std::max(shed_at[cluster.parent], cluster.size < clustering.least_node_jobs ? cluster.birth : 0);
    }
    std::vector<double> mass(tree.size());
    for (const ml::Hierarchy::Place& place : clustering.hierarchy.places) {
        const std::uint32_t node = clustering.node_of_cluster[place.cluster];
        mass[node] += density(std::max({place.distance, shed_at[place.cluster], end_of(tree[node])})) -
                      density(tree[node].epsilon);
    }
    std::vector<bool> is_chosen(tree.size());
    for (std::size_t node = tree.size(); node-- > 0;) {
        double below = 0;
        for (const std::uint32_t child : tree[node].children) {
            below += mass[child];
            mass[node] += static_cast<double>(tree[child].composition.jobs) *
                          (density(tree[child].epsilon) - density(tree[node].epsilon));
        }
        is_chosen[node] = tree[node].children.empty() || (node > 0 && mass[node] >= below);
        mass[node] = std::max(mass[node], below);
    }
    std::vector<Clustering::Group> groups;
    for (std::uint32_t node = 0; node < tree.size(); node = is_chosen[node] ? tree[node].end : node + 1) {
        if (is_chosen[node]) {
            groups.push_back({node, clustering.members(node)});
        }
    }
    return groups;
}

std::vector<Clustering::Group> cut_groups(const Clustering& clustering, float epsilon) {
    std::map<std::uint32_t, Rows> by_cluster;
    const std::vector<std::uint32_t> labels = clustering.hierarchy.cut(epsilon);
    for (std::uint32_t row = 0; row < labels.size(); ++row) {
        if (labels[row] != ml::Hierarchy::outlier) {
            by_cluster[labels[row]].push_back(row);
        }
    }
    std::vector<Clustering::Group> groups;
    for (auto& [cluster, rows] : by_cluster) {
        if (rows.size() >= clustering.least_node_jobs) {
            groups.push_back({clustering.node_of_cluster[cluster], std::move(rows)});
        }
    }
    return groups;
}

} // namespace

Rows draw_rows(const JobTable& table, Rows rows, std::size_t most, std::uint64_t seed) {
    if (rows.size() <= most) {
        return rows;
    }
    std::vector<std::pair<std::uint64_t, std::uint32_t>> lots(rows.size());
    std::ranges::transform(rows, lots.begin(), [&](std::uint32_t row) {
        return std::pair(mix(hash_text(table.jobs[row].key_text()), seed), row);
    });
    std::ranges::nth_element(lots, lots.begin() + static_cast<std::ptrdiff_t>(most));
    rows.resize(most);
    std::ranges::copy(lots | std::views::take(most) | std::views::values, rows.begin());
    std::ranges::sort(rows);
    return rows;
}

Composition describe_jobs(const JobTable& table, const Rows& rows) {
    Composition composition{rows.size(), commonest(table, rows, &JobTable::Job::user, table.users),
                            commonest(table, rows, &JobTable::Job::application, table.applications)};
    std::vector<float> speeds(rows.size());
    std::ranges::transform(rows, speeds.begin(), [&](std::uint32_t row) { return table.jobs[row].speed; });
    constexpr std::array shares{0.05, 0.5, 0.95};
    for (std::size_t index = 0; index < shares.size() && !speeds.empty(); ++index) {
        const auto place = speeds.begin() + std::lround(shares[index] * static_cast<double>(speeds.size() - 1));
        std::ranges::nth_element(speeds, place);
        composition.throughput[index] = throughput_at(*place);
    }
    composition.causes = measure_causes(table, rows);
    return composition;
}

Rows Clustering::members(std::uint32_t node) const {
    Rows rows;
    for (std::uint32_t row = 0; row < table.jobs.size(); ++row) {
        if (node_of(row) >= node && node_of(row) < tree[node].end) {
            rows.push_back(row);
        }
    }
    return rows;
}

std::vector<Clustering::Group> Clustering::groups_at(std::optional<float> epsilon) const {
    std::vector<Group> groups = epsilon ? cut_groups(*this, *epsilon) : stable_groups(*this);
    std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.rows.size(); });
    return groups;
}

Clustering cluster_jobs(JobTable jobs, const ClusteringRequest& request) {
    Clustering clustering{std::move(jobs)};
    const JobTable& table = clustering.table;
    if (table.jobs.empty()) {
        return clustering;
    }
    Rows all(table.jobs.size());
    std::iota(all.begin(), all.end(), 0U);
    clustering.sample = draw_rows(table, all, request.sample, request.seed);
    const std::vector<float> values = table.values_of(clustering.sample);
    const ml::Points sample{values, table.points().columns};
    clustering.hierarchy =
        ml::condense(ml::spanning_tree(sample, neighbours, request.threads), sample.size(), least_cluster_jobs);
    if (sample.size() < table.jobs.size()) {
        place_the_rest(clustering, all, sample, request.threads);
    }
    clustering.least_node_jobs = std::max(
        least_cluster_jobs, static_cast<std::size_t>(least_node_share * static_cast<double>(table.jobs.size())));
    const std::vector<ml::Hierarchy::Cluster>& clusters = clustering.hierarchy.clusters;
    std::vector<std::optional<std::uint32_t>> node_starting_at(clusters.size());
    add_node(clustering, 0, std::nullopt, node_starting_at);
    clustering.node_of_cluster.resize(clusters.size());
    for (std::size_t cluster = 0; cluster < clusters.size(); ++cluster) {
        clustering.node_of_cluster[cluster] =
            node_starting_at[cluster].value_or(clustering.node_of_cluster[clusters[cluster].parent]);
    }
    // A sample: more rows make the accuracy steadier, and the search slower.
    constexpr std::size_t rows_to_separate = 2000;
    std::vector<Rows> drawn;
    for (std::uint32_t node = 0; node < clustering.tree.size(); ++node) {
        Rows rows = clustering.members(node);
        clustering.tree[node].composition = describe_jobs(table, rows);
        drawn.push_back(draw_rows(table, std::move(rows), rows_to_separate, request.seed));
        drawn.back().shrink_to_fit();
    }
    for (TreeNode& node : clustering.tree) {
        if (!node.children.empty()) {
            node.separations = find_separations(table, drawn[node.children[0]], drawn[node.children[1]]);
            node.cause_separation = separate_by_cause(clustering.tree[node.children[0]].composition,
                                                      clustering.tree[node.children[1]].composition);
        }
    }
    return clustering;
}

} // namespace iosage::fleet
