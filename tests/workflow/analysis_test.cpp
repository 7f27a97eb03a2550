#include <random>

#include "base/units.h"
#include "workflow/workflow_builder.h"

namespace iosage::testing::analysis_test {
namespace {

using namespace workflow;

TEST(WorkflowAnalysis, TheStageToFixIsNotTheLongestOnThePathIfAnotherRunsBesideIt) {
    WorkflowBuilder builder;
    builder.add("fetch", 30);
    builder.add("left", 100, {0});
    builder.add("right", 95, {0});
    builder.add("join", 10, {1, 2});
    const Analysis analysis = builder.analysed();
    EXPECT_THAT(analysis.critical_path, ElementsAre(0, 1, 3));
    EXPECT_EQ(analysis.critical_seconds, 140);
    EXPECT_EQ(analysis.costliest_stage, 1U);
    EXPECT_EQ(analysis.stage_to_fix, 0U);
    EXPECT_EQ(analysis.stages[1].saving_seconds, 5);
    EXPECT_EQ(analysis.stages[2].saving_seconds, 0);
    EXPECT_THAT(analysis.stages[3].snapshot.predecessors, ElementsAre("left", "right"));
}

TEST(WorkflowAnalysis, TheCriticalPathIsTheLongestOfAllPaths) {
    std::mt19937 random(8);
    for (int round = 0; round < 100; ++round) {
        WorkflowBuilder builder;
        std::vector<Index> order{0, 1, 2, 3, 4, 5, 6, 7, 8};
        std::ranges::shuffle(order, random);
        for (std::size_t task = 0; task < order.size(); ++task) {
            builder.add(task % 2 == 0 ? "even" : "odd", static_cast<double>(random() % 20));
        }
        for (int edge = 0; edge < 12; ++edge) {
            const std::size_t child = 1 + random() % 8;
            builder.run.tasks[order[child]].parents.push_back(order[random() % child]);
        }
        const std::function<double(Index)> longest = [&](Index task) {
            double before = 0;
            for (const Index parent : builder.run.tasks[task].parents) {
                before = std::max(before, longest(parent));
            }
            return before + builder.run.tasks[task].runtime.value_or(0);
        };
        const Analysis analysis = builder.analysed();
        EXPECT_EQ(analysis.critical_seconds, longest(std::ranges::max(order, {}, longest)));
        EXPECT_EQ(analysis.stages[0].critical_seconds.value_or(-1) + analysis.stages[1].critical_seconds.value_or(-1),
                  analysis.critical_seconds);
    }
}

TEST(WorkflowAnalysis, ACycleIsNamed) {
    WorkflowBuilder builder;
    builder.add("start", 1);
    builder.add("a", 1, {0, 3});
    builder.add("b", 1, {1});
    builder.add("c", 1, {2});
    EXPECT_THAT(error_of([&] { static_cast<void>(builder.analysed()); }).cause(),
                HasSubstr("cycle: a1 -> b2 -> c3 -> a1"));
}

TEST(WorkflowAnalysis, AVeryLongChainNeedsNoDeepStack) {
    WorkflowBuilder builder;
    constexpr Index count = 200'000;
    for (Index task = 0; task < count; ++task) {
        builder.add("step", 1, task + 1 < count ? std::vector<Index>{task + 1} : std::vector<Index>());
    }
    EXPECT_EQ(builder.analysed().critical_seconds, count);
}

TEST(WorkflowAnalysis, WithoutAGraphTheTimelineSaysWhatToFix) {
    WorkflowBuilder builder;
    builder.run.has_dependencies = false;
    for (int task = 0; task < 10; ++task) {
        builder.add("wide", 20).start = 1000;
    }
    builder.add("narrow", 50).start = 1015;
    const Analysis analysis = builder.analysed();
    EXPECT_EQ(analysis.critical_seconds, std::nullopt);
    EXPECT_EQ(analysis.makespan, 65);
    EXPECT_EQ(analysis.costliest_stage, 0U);
    EXPECT_EQ(analysis.stage_to_fix, 1U);
    EXPECT_EQ(analysis.stages[1].saving_seconds, 45);
    EXPECT_EQ(analysis.stages[0].snapshot.number("parallelism"), 10);
    EXPECT_THAT(kinds_in(analysis), ElementsAre("one_task_stage"));
}

TEST(WorkflowAnalysis, FailedAndCachedTasksChangeNoFigure) {
    WorkflowBuilder builder;
    builder.run.has_dependencies = false;
    builder.add("first", 10).start = 100'000;
    builder.add("second", 30).start = 100'010;
    builder.run.tasks[0].state = TaskState::cached;
    builder.run.tasks[0].start = 0;
    Task& failed = builder.add("second", 2);
    failed.state = TaskState::failed;
    failed.start = 90'000;
    const Analysis analysis = builder.analysed();
    EXPECT_EQ(analysis.makespan, 40);
    EXPECT_EQ(analysis.stages[1].task_seconds, 30);
    EXPECT_EQ(analysis.stages[1].snapshot.number("num_tasks"), 1);
    EXPECT_EQ(analysis.stages[1].failed_attempts, 1U);
    builder.run.tasks[2].runtime = 20;
    EXPECT_THAT(kinds_in(builder.analysed()), ElementsAre("failed_attempts"));
}

TEST(WorkflowAnalysis, ABalancedPipelineHasNoFinding) {
    WorkflowBuilder builder;
    for (Index sample = 0; sample < 8; ++sample) {
        const Index between = builder.file("between" + std::to_string(sample), GiB);
        builder.add("make", 100).outputs = {between};
        Task& use = builder.add("use", 150, {2 * sample});
        use.inputs = {between};
        use.outputs = {builder.file("result" + std::to_string(sample), GiB)};
    }
    EXPECT_THAT(kinds_in(builder.analysed()), IsEmpty());
}

TEST(WorkflowAnalysis, FindsWhatIsWrongBetweenStages) {
    WorkflowBuilder builder;
    const Index reference = builder.file("reference", 10 * MiB);
    builder.add("prepare", 1).outputs = {reference, builder.file("debug.bin", 5 * MiB)};
    std::vector<Index> pieces;
    std::vector<Index> workers;
    for (Index task = 1; task <= 60; ++task) {
        Task& work = builder.add("work", 20, {0});
        work.inputs = {reference};
        work.outputs = {pieces.emplace_back(builder.file("piece" + std::to_string(task), 100))};
        work.queue_seconds = 30;
        workers.push_back(task);
    }
    builder.add("gather", 9, workers).inputs = pieces;
    const Analysis analysis = builder.analysed();
    ASSERT_THAT(kinds_in(analysis), ElementsAre("queue_time", "one_task_stage", "producer_consumer_mismatch",
                                                "widely_read_file", "unread_output", "small_intermediates"));
    EXPECT_EQ(analysis.findings[0].seconds, 1800);
    EXPECT_THAT(analysis.findings[1].stages, ElementsAre(2));
    EXPECT_EQ(analysis.findings[3].bytes, 590 * MiB);
    EXPECT_THAT(analysis.findings[4].files, ElementsAre("debug.bin"));
}

TEST(WorkflowAnalysis, LowCpuUseAloneDecidesNothing) {
    WorkflowBuilder builder;
    for (int number = 0; number < 4; ++number) {
        Task& task = builder.add("load", 100);
        task.start = 0;
        task.cpu_seconds = 5;
        task.bytes_read = 2400 * MiB;
        task.bytes_written = 0;
    }
    const StageResult unsure = builder.analysed().stages[0];
    EXPECT_EQ(unsure.judgement.bottleneck, "undetermined");
    EXPECT_EQ(unsure.judgement.missing.at(0).metric().name, "io_time_ratio");
    EXPECT_EQ(unsure.judgement.missing.at(1).metric().name, "peak_storage_bw_mb_s");
    EXPECT_EQ(unsure.snapshot["io_time_ratio"].origin, Origin::absent);
    EXPECT_EQ(unsure.snapshot["read_bw_mb_s"].origin, Origin::estimated);
    EXPECT_EQ(unsure.snapshot["cpu_util_pct"].origin, Origin::measured);

    const auto with = [&](double peak, double link) {
        return builder.analysed({.file_systems = {{"/scratch", "lustre", {}, {}, peak * MiB, link * MiB}}})
            .stages[0]
            .judgement;
    };
    EXPECT_EQ(with(100, 1000).bottleneck, "read_bandwidth_saturation");
    EXPECT_EQ(with(100, 1000).confidence, Confidence::low);
    EXPECT_EQ(with(1000, 100).bottleneck, "network_io_bottleneck");
    EXPECT_EQ(with(1000, 1000).bottleneck, "undetermined");
    // Ten times the peak has not come from the storage.
    EXPECT_EQ(with(10, 1000).bottleneck, "undetermined");
}

TEST(WorkflowAnalysis, ASlowTaskIsSkewOnlyIfOthersRunBesideIt) {
    const auto verdict = [](double bytes, double spacing) {
        WorkflowBuilder builder;
        for (int number = 0; number < 4; ++number) {
            Task& task = builder.add("map", number == 3 ? 100 : 10);
            task.start = number * spacing;
            task.bytes_read = number == 3 ? bytes : MiB;
            task.bytes_written = 0;
        }
        const Judgement judgement = builder.analysed().stages[0].judgement;
        return std::pair(judgement.bottleneck, judgement.doubts.size());
    };
    EXPECT_THAT(verdict(10 * MiB, 0), ::testing::Pair("data_skew", 0));
    EXPECT_THAT(verdict(MiB, 0), ::testing::Pair("undetermined", 0));
    EXPECT_THAT(verdict(10 * MiB, 10), ::testing::Pair("undetermined", 0));
}

TEST(WorkflowAnalysis, IndependentTasksInTurnAreNamedAndABlinkIsNotJudged) {
    WorkflowBuilder builder;
    for (int number = 0; number < 4; ++number) {
        builder.add("loop", 10).start = 10 * number;
    }
    Task& last = builder.add("count", 0.01, {0, 1, 2, 3});
    last.start = 40;
    last.cpu_seconds = 0.01;
    const Analysis analysis = builder.analysed();
    ASSERT_THAT(kinds_in(analysis), ElementsAre("tasks_in_turn"));
    EXPECT_EQ(analysis.findings[0].seconds, 30);
    EXPECT_THAT(analysis.stages[1].judgement.explanation, HasSubstr("too short"));
}

TEST(WorkflowAnalysis, FiguresThatCannotBeAreNoted) {
    WorkflowBuilder builder;
    builder.run.makespan = 10;
    Task& task = builder.add("long", 500);
    task.bytes_read = 1e12;
    task.bytes_written = 0;
    builder.add("untimed", 0).runtime.reset();
    EXPECT_THAT(builder.analysed({.file_systems = {{"/", "nfs", {}, {}, MiB}}}).workflow.warnings,
                ElementsAre(HasSubstr("no runtime"), HasSubstr("longer than the run"), HasSubstr("cache")));
}

} // namespace
} // namespace iosage::testing::analysis_test
