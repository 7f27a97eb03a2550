#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "core/settings.h"
#include "detect/card.h"
#include "fleet/accounting.h"
#include "fleet/clustering.h"
#include "fleet/stats.h"

namespace iosage::serve {

/// What a search needs of every job that passes the filters, clustered or not, in the order of their keys.
struct JobIndex {
    /// Its real numbers are NaN where unknown.
    struct Job {
        std::array<char, fleet::key_length> key{};
        /// Negative if unknown.
        std::int64_t id = -1;
        double start_time = 0;
        /// Into `users` and `applications`.
        std::uint32_t user = 0;
        std::uint32_t application = 0;
        float processes = 0;
        float bytes = 0;
        float throughput = 0;
        float recoverable_seconds = 0;

        [[nodiscard]] std::string_view key_text() const { return {key.data(), key.size()}; }
    };

    std::vector<Job> jobs;
    /// Already hidden, where that was asked for, so that no search can match a real name.
    std::vector<std::string> users;
    std::vector<std::string> applications;

    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view key) const;
};

struct DashboardRequest {
    /// A store, or a table of jobs.
    std::string path;
    fleet::Filter filter;
    bool anonymise = false;
    std::optional<fleet::Accounting> accounting;
    double least_bytes = 0;
    fleet::ClusteringRequest clustering;
    /// The cut whose clusters are offered first.
    std::optional<float> epsilon;
    std::vector<detect::Card> cards;
    /// Those that an export has columns for.
    std::vector<std::string> patterns;
    /// For the advice on the conversations' pages.
    Settings settings{};
};

struct Clusters {
    fleet::Clustering clustering;
    /// For each clustered job its place in the index, rising.
    std::vector<std::uint32_t> places;
    /// The nodes of the clusters at the request's epsilon, the largest first.
    std::vector<std::uint32_t> cut;

    /// The deepest node that holds a job of the index; empty if it was not clustered.
    [[nodiscard]] std::optional<std::uint32_t> node_at(std::uint32_t place) const;
};

/// What is known of the fleet so far. Its parts never change, so requests read them without a lock.
struct Snapshot {
    /// "indexing", "summing", "clustering", "ready" or "failed".
    std::string_view state = "indexing";
    std::string failure;
    std::shared_ptr<const fleet::Aliases> aliases;
    std::shared_ptr<const JobIndex> index;
    std::shared_ptr<const fleet::Stats> stats;
    /// Those and more, as JSON.
    std::shared_ptr<const std::string> overview;
    std::shared_ptr<const Clusters> clusters;

    /// Throws a Refusal if one of its parts is not there yet.
    template <class Part> [[nodiscard]] const Part& need(const std::shared_ptr<const Part>& part) const {
        if (!part) {
            refuse();
        }
        return *part;
    }
    [[noreturn]] void refuse() const;
};

/// Reads and clusters a fleet on a thread and a connection of its own.
class Loader {
public:
    /// The request must outlive it. Its destructor waits for the work.
    explicit Loader(const DashboardRequest& request);

    [[nodiscard]] Snapshot snapshot() const;

private:
    void load(Snapshot& next);
    void publish(Snapshot& next, std::string_view state);

    const DashboardRequest& request_;
    mutable std::mutex mutex_;
    Snapshot snapshot_;
    std::jthread thread_;
};

/// What a browser may be told of a failure, whose text can hold a path.
std::string describe_failure(const std::exception& error, bool anonymise);

} // namespace iosage::serve
