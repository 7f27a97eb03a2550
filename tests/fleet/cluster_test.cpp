#include <cmath>
#include <numeric>

#include "common/dice.h"
#include "common/job_builder.h"
#include "fleet/clustering.h"
#include "fleet/fleets.h"
#include "fleet/selected_jobs.h"
#include "fleet/study.h"
#include "support/ml/linear.h"

namespace iosage::testing::cluster_test {
namespace {

class FleetCluster : public Fleets {
protected:
    [[nodiscard]] fleet::JobTable table() const {
        return fleet::load_job_table(*fleet::open_fleet(top / "fleet.db"), {}, {}, 100 * MiB);
    }

    /// By row.
    [[nodiscard]] std::vector<int> planted_groups(const fleet::JobTable& jobs, std::size_t count) const {
        std::map<std::int64_t, int> by_id;
        for (std::size_t index = 0; index < count; ++index) {
            const PlantedJob job = plan_job(index, count, 5);
            by_id[job.job_id] = job.group;
        }
        std::map<std::string, int, std::less<>> by_key;
        for (const sqlite::Row& row : rows("SELECT key, job_id FROM jobs")) {
            by_key[std::get<std::string>(row[0])] = by_id.at(std::get<std::int64_t>(row[1]));
        }
        std::vector<int> groups(jobs.jobs.size());
        std::ranges::transform(jobs.jobs, groups.begin(),
                               [&](auto& job) { return by_key.find(job.key_text())->second; });
        return groups;
    }
};

TEST_F(FleetCluster, FeaturesAreGauges) {
    JobBuilder job(4, 99);
    job.on_each_rank({.file = "/out{}", .size = 2 * MiB, .count = 30, .seconds = 3});
    job.shared({.file = "/in", .size = 8 * MiB, .count = 10, .reads = true, .seconds = 4});
    top.write("a.darshan", job.log().build());
    scan({"a.darshan"});
    const fleet::JobTable jobs = table();
    std::map<std::string, double> values;
    for (std::size_t feature = 0; feature < jobs.features.size(); ++feature) {
        values[jobs.features[feature].name] = jobs.values.at(feature);
    }
    EXPECT_EQ(values.size() + jobs.dropped_features.size(), 39 + 13 + 2);
    EXPECT_FLOAT_EQ(values["bytes_read_share"], 320.0 / 560);
    EXPECT_FLOAT_EQ(values["unique_bytes_share"], 240.0 / 560);
    EXPECT_FLOAT_EQ(values["write_only_files_share"], 0.8);
    EXPECT_FLOAT_EQ(values["size_write_1m_4m_share"], 120.0 / 160);
    EXPECT_FLOAT_EQ(values["log_runtime"], 2);
    EXPECT_FLOAT_EQ(jobs.jobs[0].speed, std::log10(560 / 7.0 + 1));
}

TEST_F(FleetCluster, TheTreeHoldsEachPlantedGroupAndShapRanksTheCauseFirst) {
    constexpr std::size_t count = 3000;
    generate(count);
    scan({"logs"});
    const fleet::Clustering clustering = fleet::cluster_jobs(table(), {});
    const std::vector<int> groups = planted_groups(clustering.table, count);
    for (int group = 0; group < std::ssize(planted::groups); ++group) {
        double best = 0;
        for (std::uint32_t node = 0; node < clustering.tree.size(); ++node) {
            const fleet::Rows rows = clustering.members(node);
            const auto both = std::ranges::count_if(rows, [&](std::uint32_t row) { return groups[row] == group; });
            best = std::max(best, 2.0 * static_cast<double>(both) /
                                      static_cast<double>(std::ssize(rows) + std::ranges::count(groups, group)));
        }

        EXPECT_GT(best, 0.7) << planted::groups[group].name;
    }

    const fleet::Study study = fleet::study_fleet(clustering, std::nullopt, {});
    const fleet::ThroughputModel model = study.groups.at(0).model.value_or(fleet::ThroughputModel());
    EXPECT_EQ(clustering.table.features[model.effects.at(0).feature].name, "file_not_aligned_share");
    EXPECT_NEAR(1 / model.effects[0].factor, planted::cause_slowdown, 2.5);
    EXPECT_LT(model.boosted.median(), model.constant.median());
    // The median miss between two runs is 0.95 sigma.
    EXPECT_NEAR(std::log(model.floor.errors.median()), 0.95 * planted::noise_sigma, 0.025);
    const auto worst =
        std::ranges::max_element(study.holdouts, {}, [](auto& holdout) { return holdout.errors.median(); });
    EXPECT_NE(worst->kind, fleet::Holdout::Kind::random);
    EXPECT_GT(worst->median_distance, 2 * study.holdouts[0].median_distance);
}

TEST_F(FleetCluster, ShapAddsUpAndHeldOutClustersStayWhole) {
    generate(500);
    scan({"logs"});
    const fleet::Clustering clustering = fleet::cluster_jobs(table(), {});
    const fleet::SpeedModel model(clustering.table, clustering.sample);
    std::vector<double> bases;
    for (std::uint32_t row = 0; row < 20; ++row) {
        const std::vector<double> values = model.explain(row);
        bases.push_back(model.predict(row) - std::accumulate(values.begin(), values.end(), 0.0));
        for (std::size_t feature = 0; feature < values.size(); ++feature) {
            EXPECT_TRUE(clustering.table.features[feature].is_for_models || values[feature] == 0);
        }
    }
    EXPECT_THAT(bases, Each(::testing::DoubleNear(bases[0], 1e-4)));

    const auto [training, test] = fleet::divide_by_cluster(clustering, clustering.sample, 3, 1);
    EXPECT_NEAR(static_cast<double>(test.size()) / static_cast<double>(clustering.sample.size()), 0.2, 0.0101);
    const std::vector<std::uint32_t> labels = clustering.hierarchy.cut(3);
    for (const std::uint32_t row : test) {
        EXPECT_TRUE(labels[row] == ml::Hierarchy::outlier ||
                    std::ranges::none_of(training, [&](std::uint32_t other) { return labels[other] == labels[row]; }));
    }
    EXPECT_THAT(fleet::divide_by_cluster(clustering, clustering.sample, 1000, 1).test, IsEmpty());
}

TEST_F(FleetCluster, ASampleAssignsTheRestAndSaysSo) {
    generate(1500);
    scan({"logs"});
    const fleet::Clustering sampled = fleet::cluster_jobs(table(), {.sample = 600});
    const std::vector<int> groups = planted_groups(sampled.table, 1500);
    EXPECT_EQ(sampled.tree.at(0).composition.jobs, groups.size());
    std::array<std::array<double, 2>, 2> counts{};
    for (const fleet::Clustering::Group& cluster : sampled.groups_at(std::nullopt)) {
        std::map<int, int> votes;
        for (const std::uint32_t row : cluster.rows) {
            votes[groups[row]] += std::ranges::binary_search(sampled.sample, row) ? 1 : 0;
        }
        const int main = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; })->first;
        for (const std::uint32_t row : cluster.rows) {
            ++counts[std::ranges::binary_search(sampled.sample, row)][groups[row] == main];
        }
    }
    EXPECT_GT(counts[0][1], 300);
    EXPECT_NEAR(counts[0][1] / (counts[0][0] + counts[0][1]), counts[1][1] / (counts[1][0] + counts[1][1]), 0.08);
    const std::string text = fleet({"cluster", "fleet.db", "--sample", "200", "-j1"}).out;
    EXPECT_THAT(text, HasSubstr("a sample of 200 jobs"));
    EXPECT_EQ(fleet({"cluster", "fleet.db", "--sample", "200", "-j2"}).out, text);
}

TEST_F(FleetCluster, FewOrNoJobsGetAnAnswer) {
    scan({example_folder()});
    EXPECT_THAT(fleet({"cluster", "fleet.db", "--min-bytes", "0"}).out, HasSubstr("too few jobs for a model"));
    EXPECT_THAT(fleet({"cluster", "fleet.db", "--min-bytes", "1T"}).err, HasSubstr("no job is fit"));
}

TEST_F(FleetCluster, TheCoriTableHasItsKnownNoiseFloor) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Node study = json_of({"cluster", outside_data("fleet/cori-sample-100.csv"), "--min-bytes", "0"});
    // Over all the table's columns it is 1.029, of 55 jobs. Two more differ only in columns that models do not see.
    EXPECT_EQ(study.at("global_model").at("duplicate_sets").number(), 2);
    EXPECT_EQ(study.at("global_model").at("errors").at("noise_floor").at("jobs").number(), 57);
    EXPECT_NEAR(study.at("global_model").at("errors").at("noise_floor").at("median").number(), 1.0328, 0.0001);
    scan({outside_data("fleet/cori-sample-100.csv")});
    EXPECT_EQ(json_of({"cluster", "fleet.db"}).at("jobs").number(), 99);
    EXPECT_THAT(fleet({"stats", "fleet.db"}).out, HasSubstr("too little for a diagnosis"));
}

TEST(Separation, ALargeSideCannotWinAlone) {
    fleet::JobTable table{.features = {{"same_share", "", true}, {"telling_share", "", true}}};
    fleet::Rows large(50);
    std::iota(large.begin(), large.end(), 0U);
    for (int row = 0; row < 52; ++row) {
        table.values.insert(table.values.end(), {static_cast<float>(row % 2), row < 50 ? 0.25F : 0.75F});
    }
    const std::vector<fleet::Separation> found = fleet::find_separations(table, large, {50, 51});
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].feature, 1);
    EXPECT_EQ(found[0].threshold, 0.5);
    EXPECT_FALSE(found[0].is_first_above);
    EXPECT_THAT(found[0].medians, ElementsAre(0.25, 0.75));
    EXPECT_FALSE(found[0].is_clear) << "two jobs may lie apart by chance";
    fleet::Rows many(50);
    std::iota(many.begin(), many.end(), 50U);
    for (int row = 52; row < 100; ++row) {
        table.values.insert(table.values.end(), {static_cast<float>(row % 2), 0.75F});
    }
    EXPECT_TRUE(fleet::find_separations(table, large, many).at(0).is_clear);
}

TEST_F(FleetCluster, MeasuredCausesComeFirstAndChanceIsNoReason) {
    generate(1500);
    scan({"logs"});
    const std::string text = fleet({"cluster", "fleet.db"}).out;
    EXPECT_THAT(text, AllOf(HasSubstr("I/O time in access_pattern"), HasSubstr("Requests jump around in the file: ")));
    EXPECT_THAT(text,
                ::testing::ContainsRegex("by their time budgets:\n[^:]*: [^:]*(: [^:]*)*1\\. requests misaligned"));

    // With the speeds dealt out anew, no feature can explain them.
    fleet::JobTable shuffled = table();
    Dice dice(1, 0);
    std::size_t effects = 0;
    std::size_t clear = 0;
    for (std::uint32_t first = 0; first + 100 < shuffled.jobs.size(); first += 100) {
        fleet::Rows rows(100);
        std::iota(rows.begin(), rows.end(), first);
        for (const std::uint32_t row : rows) {
            shuffled.jobs[row].speed = static_cast<float>(1 + 2 * dice.fraction());
        }
        const auto model = fleet::model_throughput(shuffled, rows, 1, nullptr).value_or(fleet::ThroughputModel());
        effects += model.effects.size();
        clear += static_cast<std::size_t>(std::ranges::count_if(model.effects, &fleet::Effect::is_clear));
    }
    EXPECT_GT(effects, 100);
    EXPECT_EQ(clear, 0);
}

TEST(HuberRegression, IgnoresOutliersAndConstantColumns) {
    ml::TrainingSet data{3};
    for (int row = 0; row < 200; ++row) {
        const auto a = static_cast<float>(row % 10);
        const auto b = static_cast<float>(row % 7);
        data.values.insert(data.values.end(), {a, b, 5});
        data.labels.push_back(2 * a - b + 1 + (row % 23 == 0 ? 100.0F : 0));
    }
    EXPECT_NEAR(ml::HuberRegression(data).predict(std::array{20.0F, 1.0F, 5.0F}), 40, 0.1);
}

} // namespace
} // namespace iosage::testing::cluster_test
