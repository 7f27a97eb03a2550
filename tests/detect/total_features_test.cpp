#include "base/input_file.h"
#include "common/checks.h"
#include "common/job_builder.h"
#include "common/whole_table.h"
#include "detect/rules.h"
#include "detect/total_features.h"

namespace iosage::testing::total_features_test {
namespace {

using namespace detect;

std::vector<std::string> codes(JobBuilder job) {
    const std::vector<double> features = total_features(job.profile());
    std::vector<std::string> fired;
    for (const FiredRule& rule : apply_rules(std::vector<float>(features.begin(), features.end()))) {
        fired.emplace_back(rule.code);
    }
    return fired;
}

TEST(TotalFeatures, AreThePapersInItsNames) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const std::string listed = read_file(outside_data("diobench/features-157.txt"));
    EXPECT_THAT(total_feature_names(), ::testing::UnorderedElementsAreArray(split_words(listed)));
}

TEST(TotalFeatures, EveryDerivedColumnOfDioBenchFollowsFromItsCounters) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const WholeTable table(read_file(outside_data("diobench/runs.csv")), "split");
    ASSERT_EQ(table.rows().size(), 689U);
    for (const CsvRow& row : table.rows()) {
        const auto cell = [&](const std::string& name) {
            return table.number(row, table.column(name).value_or(0)).value_or(0);
        };
        const std::vector<double> features = total_features(cell);
        for (std::size_t index = first_derived_feature(); index < features.size(); ++index) {
            const std::string& name = total_feature_names()[index];
            ASSERT_NEAR(features[index], cell(name), 1e-9 * std::abs(cell(name))) << name << " at line " << row.line;
        }
    }
}

TEST(TotalFeatures, MergeTheCommonSizesOfAllRecords) {
    JobBuilder job(3);
    job.on_rank(0, {.file = "/a", .size = 10, .count = 5}).on_rank(1, {.file = "/b", .size = 20, .count = 4});
    job.on_rank(2, {.file = "/c", .size = 20, .count = 4});
    EXPECT_EQ(total_features(job.profile()).back(), 20);
}

TEST(Rules, FireAsDrishtisDoFaultsIncluded) {
    EXPECT_THAT(codes(JobBuilder(2).on_each_rank({.file = "/f.{}"})), IsEmpty());
    EXPECT_THAT(codes(JobBuilder(2).on_each_rank({.file = "/f.{}", .size = MiB, .count = 501})), ElementsAre("P06"));
    EXPECT_THAT(codes(JobBuilder(2).on_each_rank({.file = "/f.{}", .size = MiB, .count = 500})), IsEmpty());
    EXPECT_THAT(
        codes(JobBuilder(2).on_each_rank({.file = "/f.{}", .count = 2000, .reads = true, .order = Order::random})),
        ElementsAre("P11"));
    EXPECT_THAT(codes(JobBuilder(64).on_each_rank({.file = "/f.{}", .metadata_seconds = 0.5})), ElementsAre("P17"));
    EXPECT_THAT(codes(JobBuilder(64).shared({.file = "/f", .size = KiB, .api = Api::independent})),
                UnorderedElementsAre("P06", "P16", "M03"));
}

} // namespace
} // namespace iosage::testing::total_features_test
