#include "train/sweep/plan.h"

#include "common/checks.h"
#include "common/property.h"
#include "train/sweep/draw.h"

namespace iosage::testing::plan_test {
namespace {

using namespace train;

train::Plan plan_of(const std::string& text) {
    TempFolder folder;
    return train::load_plan(folder.write("plan.toml", "format = 1\n" + text), {}, {"small", "random"}, std::nullopt);
}

TEST(SweepPlan, RunsTakeTurnsAndCarryTheirLabels) {
    const train::Plan plan = plan_of(R"(repeats = 2
        [noise.log]
        chance = 1
        steps = "log count=5"
        [workloads.a]
        shows = "small"
        unclear = "random"
        ranks = 4
        steps = ["write size=4k"]
        [workloads.b]
        without = "log"
        steps = ["read"])");
    ASSERT_EQ(plan.runs.size(), 4U);
    EXPECT_EQ(plan.runs[2].name, "a-2");
    EXPECT_EQ(plan.runs[0].describe(), "4 ranks; write size=4096; log count=5");
    EXPECT_EQ(plan.runs[0].labels, (Labels{{"small", true}}));
    EXPECT_EQ(plan.runs[1].describe(), "1 rank; read");
    EXPECT_EQ(plan.runs[1].labels, (Labels{{"small", false}, {"random", false}}));
}

TEST(SweepPlan, AnAddedWorkloadLeavesTheOtherRunsAsTheyAre) {
    const std::string workload = "[workloads.b]\nranks = '1..99'\nsteps = 'write size=1..1g'\n";
    const std::string alone = plan_of(workload).runs[0].describe();
    EXPECT_EQ(plan_of("[workloads.a]\nsteps = 'read size=1..9'\n" + workload).runs[1].describe(), alone);
    EXPECT_NE(plan_of("seed = 2\n" + workload).runs[0].describe(), alone);
}

TEST(SweepPlan, MistakesAreNamedWithTheirLine) {
    const auto cause = [](const std::string& text) { return std::string(error_of([&] { plan_of(text); }).what()); };
    EXPECT_THAT(cause("[workloads.a]\nsteps = 'write size=9..1'"),
                AllOf(HasSubstr("plan.toml:3"), HasSubstr("no range")));
    EXPECT_THAT(cause("[workloads.a]\nsteps = 'read'\nshows = 'smal'"), HasSubstr("smal has no card"));
    EXPECT_THAT(cause("[workloads.a]\nsteps = 'read'\nranks = 'many'"), HasSubstr("no number of ranks"));
    EXPECT_THAT(cause("[workloads.'../a']\nsteps = 'read'"), HasSubstr("name of a folder"));
    EXPECT_THAT(cause("[workloads]"), HasSubstr("no runs"));
}

TEST(SweepPlan, TheBuiltInOneInducesEachPatternInSeveralWays) {
    const std::vector<std::string> patterns = detect::pattern_names(shipped().cards());
    const train::Plan plan = train::load_plan("default", {}, patterns, 1);
    for (const std::string& pattern : patterns) {
        EXPECT_GE(std::ranges::count_if(plan.runs,
                                        [&](const train::PlannedRun& run) {
                                            return run.labels.contains(pattern) && run.labels.at(pattern);
                                        }),
                  4)
            << pattern;
    }
}

PROPERTY(SweepPlan, ADrawStaysWithinItsRange) {
    const int low = *rc::gen::inRange(1, 5000);
    const int high = *rc::gen::inRange(low, 9000);
    const std::int64_t value = std::stoll(
        train::Draw(*rc::gen::inRange(0, 1000), "a").value(std::to_string(low) + "k.." + std::to_string(high) + "KiB"));
    RC_ASSERT(value >= low * 1024);
    RC_ASSERT(value <= high * 1024);
}

} // namespace
} // namespace iosage::testing::plan_test
