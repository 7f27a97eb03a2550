#pragma once

#include "fleet/throughput_model.h"

namespace iosage::fleet {

/// One way to hold jobs out, and how the whole fleet's model then does on them.
struct Holdout {
    enum class Kind { random, clusters, application, time };

    Kind kind = Kind::random;
    /// The distance at which the clusters were cut, the application, or the first day of the test jobs.
    std::string detail;
    std::size_t training_jobs = 0;
    Errors errors;
    /// From a test job to the nearest training job.
    double median_distance = 0;
    /// Why it could not be made; empty if it was.
    std::string obstacle;
};

struct GroupStudy {
    Clustering::Group group;
    Composition composition;
    std::optional<ThroughputModel> model;
};

/// Gauge's study of a fleet. Its models learn from the clustering's sample.
struct Study {
    /// Empty if the most stable clusters were taken.
    std::optional<float> epsilon;
    std::vector<GroupStudy> groups;
    std::optional<ThroughputModel> global;
    std::vector<Holdout> holdouts;
};

Study study_fleet(const Clustering& clustering, std::optional<float> epsilon, const ClusteringRequest& request);

/// Whole clusters at a distance, with outliers as clusters of one, drawn by size until they are a fifth of the rows.
/// Both sides are empty if the clusters do not allow that.
TrainTestSplit divide_by_cluster(const Clustering& clustering, const Rows& rows, float epsilon, std::uint64_t seed);

} // namespace iosage::fleet
