#include "fleet/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/calendar.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/statistics.h"

namespace iosage::fleet {
namespace {

using Kind = Holdout::Kind;

/// The same share as in the random split, so that the errors can be compared.
constexpr double test_share = 0.2;

struct Plan {
    Holdout holdout;
    TrainTestSplit train_test;
};

template <class IsTest> TrainTestSplit divide(const Rows& rows, const IsTest& is_test) {
    TrainTestSplit train_test;
    std::ranges::partition_copy(rows, std::back_inserter(train_test.test), std::back_inserter(train_test.training),
                                is_test);
    return train_test;
}

std::vector<Plan> plan_holdouts(const Clustering& clustering, std::uint64_t seed) {
    const JobTable& table = clustering.table;
    const Rows& rows = clustering.sample;
    std::vector<Plan> plans{{{Kind::random}, divide_at_random(table, rows, seed)}};
    for (const float epsilon : {1.0F, 2.1F, 5.0F}) {
        Plan& plan = plans.emplace_back(
            Plan{{Kind::clusters, fmt::format("{}", epsilon)}, divide_by_cluster(clustering, rows, epsilon, seed)});
        plan.holdout.obstacle =
            plan.train_test.test.empty() ? "the clusters that were drawn do not add up to a fifth" : "";
    }
    constexpr std::size_t most_applications = 3;
    const auto& applications = clustering.tree[0].composition.applications;
    for (const auto& [name, jobs] : std::views::take(applications, most_applications)) {
        if (!name.empty()) {
            plans.push_back({{Kind::application, name}, divide(rows, [&, &wanted = name](std::uint32_t row) {
                                 return table.applications[table.jobs[row].application] == wanted;
                             })});
        }
    }
    const double parting =
        table.jobs[rows[static_cast<std::size_t>((1 - test_share) * static_cast<double>(rows.size()))]].start_time;
    if (parting > 0) {
        plans.push_back({{Kind::time, format_day(day_of(parting))},
                         divide(rows, [&](std::uint32_t row) { return table.jobs[row].start_time >= parting; })});
    }
    for (auto& [holdout, train_test] : plans) {
        if (holdout.obstacle.empty() &&
            (train_test.test.empty() || train_test.training.size() < least_modelled_jobs / 2)) {
            holdout.obstacle = "too few jobs are left on one side";
        }
    }
    return plans;
}

void score(const JobTable& table, const SpeedModel& model, Plan& plan) {
    // A sample, as each query is a search among all training jobs.
    constexpr std::size_t most_queries = 2000;
    const std::vector<float> training = table.values_of(plan.train_test.training);
    const std::vector<float> queries = table.values_of(draw_rows(table, plan.train_test.test, most_queries, 0));
    std::vector<double> distances;
    for (const ml::Neighbour nearest :
         ml::nearest_rows({training, table.features.size()}, {queries, table.features.size()}, 1)) {
        distances.push_back(nearest.distance);
    }
    plan.holdout.training_jobs = plan.train_test.training.size();
    plan.holdout.errors = model.errors_on(plan.train_test.test);
    plan.holdout.median_distance = median(std::move(distances)).value_or(0);
}

} // namespace

TrainTestSplit divide_by_cluster(const Clustering& clustering, const Rows& rows, float epsilon, std::uint64_t seed) {
    const std::vector<std::uint32_t> labels = clustering.hierarchy.cut(epsilon);
    const auto cluster_of = [&](std::uint32_t row) {
        return labels[row] == ml::Hierarchy::outlier ? clustering.hierarchy.clusters.size() + row : labels[row];
    };
    std::map<std::size_t, std::size_t> sizes;
    for (const std::uint32_t row : rows) {
        ++sizes[cluster_of(row)];
    }
    // Exponential waiting times give a draw without replacement in which each chance follows the size.
    std::vector<std::pair<double, std::size_t>> turns;
    for (const auto& [cluster, size] : sizes) {
        const double uniform = std::ldexp(static_cast<double>(mix(mix(0, seed), cluster) >> 11U) + 0.5, -53);
        turns.emplace_back(-std::log(uniform) / static_cast<double>(size), cluster);
    }
    std::ranges::sort(turns);
    const double target = test_share * static_cast<double>(rows.size());
    double taken = 0;
    for (const auto& [turn, cluster] : turns) {
        if (const auto size = static_cast<double>(sizes[cluster]);
            taken < 0.95 * target && taken + size <= 1.05 * target) {
            taken += size;
            sizes[cluster] = 0;
        }
    }
    return taken < 0.95 * target ? TrainTestSplit()
                                 : divide(rows, [&](std::uint32_t row) { return sizes[cluster_of(row)] == 0; });
}

Study study_fleet(const Clustering& clustering, std::optional<float> epsilon, const ClusteringRequest& request) {
    const JobTable& table = clustering.table;
    Study study{epsilon};
    for (Clustering::Group& group : clustering.groups_at(epsilon)) {
        Composition composition = describe_jobs(table, group.rows);
        study.groups.push_back({std::move(group), std::move(composition), std::nullopt});
    }
    if (clustering.sample.size() < least_modelled_jobs) {
        return study;
    }
    std::vector<Plan> plans = plan_holdouts(clustering, request.seed);
    std::optional<SpeedModel> global;
    run_in_order(plans.size(), request.threads, [&](std::size_t index) {
        if (plans[index].holdout.obstacle.empty()) {
            SpeedModel model(table, plans[index].train_test.training);
            score(table, model, plans[index]);
            if (index == 0) {
                global = std::move(model);
            }
        }
        return [] {};
    });
    std::ranges::transform(plans, std::back_inserter(study.holdouts), &Plan::holdout);
    const SpeedModel* whole = global ? &*global : nullptr;
    run_in_order(study.groups.size() + 1, request.threads, [&](std::size_t index) {
        if (index == 0) {
            study.global = model_throughput(table, clustering.sample, request.seed, whole, whole);
        } else {
            GroupStudy& group = study.groups[index - 1];
            Rows rows;
            std::ranges::set_intersection(group.group.rows, clustering.sample, std::back_inserter(rows));
            group.model = model_throughput(table, rows, request.seed, whole);
        }
        return [] {};
    });
    return study;
}

} // namespace iosage::fleet
