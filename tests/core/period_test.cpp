#include "core/period.h"

#include "common/checks.h"

namespace iosage::testing::period_test {
namespace {

TEST(Period, IsTheMedianOfTheIntervalsThatFit) {
    const PeriodRule rule{.tolerance = 0.15, .slack = 1, .least_share = 2.0 / 3};
    EXPECT_EQ(find_period({5, 60, 62}, rule), 61);
    EXPECT_EQ(find_period({2, 3, 3}, rule), 3);
    EXPECT_EQ(find_period({5, 60, 62, 200}, rule), std::nullopt);
    EXPECT_EQ(find_period({60}, rule), std::nullopt);
    EXPECT_EQ(find_period({}, rule), std::nullopt);
}

TEST(Period, OfCountedBinsIsTheirMeanAndShortOnesMustBeEqual) {
    const PeriodRule rule{.tolerance = 0.1, .slack = 1, .fewest = 3, .least_share = 0.75, .counts_bins = true};
    EXPECT_EQ(find_period({9, 10, 11, 11}, rule), 10.25);
    EXPECT_EQ(find_period({2, 2, 2, 3}, rule), 2);
    EXPECT_EQ(find_period({2, 2, 3, 3}, rule), std::nullopt);
}

} // namespace
} // namespace iosage::testing::period_test
