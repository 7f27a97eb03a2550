#pragma once

#include "fleet/features.h"

namespace iosage::fleet {

/// Places in a JobTable, rising.
using Rows = std::vector<std::uint32_t>;

/// At most so many of the rows, drawn by their keys: the same ones whenever a store is asked.
Rows draw_rows(const JobTable& table, Rows rows, std::size_t most, std::uint64_t seed);

/// A feature that alone tells a cluster's two children apart.
struct Separation {
    std::size_t feature = 0;
    float threshold = 0;
    bool is_first_above = false;
    /// The mean over the two children, so that a large one cannot win it alone.
    double accuracy = 0;
    /// In the first child and in the second.
    std::array<float, 2> medians{};
    /// The medians differ by much, and it is right for nine jobs in ten, of so many that chance does not explain that.
    bool is_clear = false;
};

/// A line of the time budgets of a set of jobs, as its mean share of their I/O time.
struct CauseShare {
    std::string name;
    double share = 0;
    /// In the quarters of the jobs with the lowest and the highest throughput.
    double share_in_slowest = 0;
    double share_in_fastest = 0;
    /// Those two differ by more than chance explains.
    bool sets_speed = false;
};

/// A line of the budget that takes far more of the I/O time in one of a cluster's children than in the other.
struct CauseSeparation {
    std::string name;
    std::array<double, 2> shares{};
};

/// The users, applications and throughput of a set of jobs.
struct Composition {
    std::size_t jobs = 0;
    /// The five commonest, with their jobs.
    std::vector<std::pair<std::string, std::size_t>> users;
    std::vector<std::pair<std::string, std::size_t>> applications;
    /// In bytes a second: the 5th, 50th and 95th percentile.
    std::array<double, 3> throughput{};
    /// The largest first. Empty unless most of the jobs have a budget.
    std::vector<CauseShare> causes{};
};

Composition describe_jobs(const JobTable& table, const Rows& rows);

/// A cluster that is large enough to show, with all that it sheds until it splits into two that are.
struct TreeNode {
    /// A node's number is its place in the tree, where its descendants follow it, up to `end`.
    std::optional<std::uint32_t> parent;
    std::uint32_t end = 0;
    /// None or two, the larger first.
    std::vector<std::uint32_t> children;
    /// The distance at which it parts from its sibling; for the root, that at which it splits.
    float epsilon = 0;
    Composition composition;
    /// The best first.
    std::vector<Separation> separations;
    std::optional<CauseSeparation> cause_separation;
};

struct Clustering {
    JobTable table;
    /// The jobs that the hierarchy was built from. Each other has the place of its nearest among them.
    Rows sample;
    /// With a place for every job.
    ml::Hierarchy hierarchy;
    /// Empty if there are no jobs.
    std::vector<TreeNode> tree;
    std::size_t least_node_jobs = 0;
    /// For each cluster of the hierarchy, the deepest node that holds it.
    std::vector<std::uint32_t> node_of_cluster;

    [[nodiscard]] std::uint32_t node_of(std::uint32_t row) const {
        return node_of_cluster[hierarchy.places[row].cluster];
    }
    [[nodiscard]] Rows members(std::uint32_t node) const;

    struct Group {
        std::uint32_t node = 0;
        /// Those of the node's jobs that still hold together.
        Rows rows;
    };
    /// The large clusters that are left when the hierarchy is cut at a distance, the largest first. Without one, the
    /// nodes that hold together longest, by HDBSCAN's excess of mass: no one distance suits tight and loose groups.
    [[nodiscard]] std::vector<Group> groups_at(std::optional<float> epsilon) const;
};

struct ClusteringRequest {
    /// About as many as Gauge has clustered.
    std::size_t sample = 90'000;
    std::uint64_t seed = 1;
    unsigned threads = 0;
};

Clustering cluster_jobs(JobTable jobs, const ClusteringRequest& request);

/// The shares that tell two sets of jobs apart clearly. Where none does, the other features
/// that do, and failing that the best of all.
std::vector<Separation> find_separations(const JobTable& table, const Rows& first, const Rows& second);

std::vector<CauseShare> measure_causes(const JobTable& table, Rows rows);
/// Empty if no cause differs by much, and by more than chance explains.
std::optional<CauseSeparation> separate_by_cause(const Composition& first, const Composition& second);

} // namespace iosage::fleet
