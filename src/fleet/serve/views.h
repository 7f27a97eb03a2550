#pragma once

#include "fleet/serve/http.h"
#include "fleet/serve/loader.h"
#include "fleet/stats.h"

/// The JSON of the routes, which docs/dashboard.md describes.
namespace iosage::serve {

/// The one axis that is no feature: a job's `speed`.
inline constexpr std::string_view speed_axis = "log_throughput";

std::string status_json(const Snapshot& snapshot, const DashboardRequest& request);
std::string overview_json(const fleet::Stats& stats, const JobIndex& index);
std::string tree_json(const Clusters& clusters, std::optional<float> epsilon);
/// A bounded sample of a node's jobs, and the range of each axis over all of them.
std::string cluster_json(const Snapshot& snapshot, std::uint32_t node, std::uint64_t seed);
/// Fits the models, which can take seconds.
std::string model_json(const fleet::Clustering& clustering, std::uint32_t node, std::uint64_t seed);

std::string jobs_json(const Snapshot& snapshot, const std::vector<std::uint32_t>& selected,
                      const std::vector<std::uint32_t>& page);
std::string job_json(const Snapshot& snapshot, const fleet::Store& store, std::uint32_t place,
                     const std::vector<detect::Card>& cards);

/// Throws a Refusal unless the text is the number of a node of the tree.
std::uint32_t node_named(const fleet::Clustering& clustering, std::string_view text);

/// The places in the index, rising, of the jobs that `q`, `user`, `application`, `cluster` and `brush` select.
std::vector<std::uint32_t> select_jobs(const Snapshot& snapshot, const Request& request);

/// The page of them that `sort`, `offset` and `limit` ask for.
std::vector<std::uint32_t> page_of(const JobIndex& index, std::vector<std::uint32_t> places, const Request& request);

} // namespace iosage::serve
