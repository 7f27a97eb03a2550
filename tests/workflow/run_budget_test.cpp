#include <random>

#include "base/units.h"
#include "workflow/report/report.h"
#include "workflow/workflow_builder.h"

namespace iosage::testing::run_budget_test {
namespace {

using namespace workflow;

Task& submit(WorkflowBuilder& builder, const std::string& stage, double at, double queue, double staging,
             double command) {
    builder.run.has_dependencies = false;
    Task& task = builder.add(stage, command);
    task.start = at + queue;
    task.queue_seconds = queue;
    task.staging_seconds = staging;
    task.cpu_seconds = 0.95 * command;
    return task;
}

std::string text_of(const WorkflowBuilder& builder) {
    return render_workflows({.reports = {{builder.analysed()}}}, render::Format::text, {});
}

TEST(RunBudget, TheTimeAroundTheCommandsIsTheFinding) {
    WorkflowBuilder builder;
    for (int task = 0; task < 3; ++task) {
        submit(builder, "A", 0, 5, 1495, 300);
    }
    const Analysis analysis = builder.analysed();
    EXPECT_EQ(analysis.makespan, 1800);
    EXPECT_EQ(analysis.budget.staging.seconds, 1495);
    EXPECT_EQ(analysis.budget.staging.task_seconds, 3 * 1495);
    EXPECT_THAT(kinds_in(analysis), ElementsAre("staging_time"));
    EXPECT_THAT(text_of(builder), HasSubstr("\n\nTime goes to staging and container start: up to 24 min 55 s, 83%"));
}

TEST(RunBudget, EachMomentCountsOnce) {
    WorkflowBuilder builder;
    submit(builder, "a", 0, 10, 0, 30).state = TaskState::failed;
    submit(builder, "a", 40, 5, 50, 50);
    submit(builder, "b", 45, 50, 0, 50);
    submit(builder, "c", 345, 0, 0, 55);
    const Analysis analysis = builder.analysed();
    const RunBudget& budget = analysis.budget;
    EXPECT_EQ(analysis.makespan, 400);
    EXPECT_EQ(budget.queue.seconds, 15);
    EXPECT_EQ(budget.failed_attempts.seconds, 30);
    // a has 50 s to itself and shares 50 s with b, and half of its time is staging.
    EXPECT_EQ(budget.staging.seconds, 37.5);
    EXPECT_EQ(budget.command.seconds, 117.5);
    EXPECT_EQ(budget.gaps.seconds, 200);
    EXPECT_EQ(analysis.findings.at(analysis.gains.at(0).finding.value_or(99)).kind, "gaps");
}

TEST(RunBudget, AgreesWithACountOfSeconds) {
    std::mt19937 random(5);
    const auto below = [&](unsigned most) { return static_cast<double>(random() % most); };
    for (int round = 0; round < 100; ++round) {
        WorkflowBuilder builder;
        submit(builder, "first", 0, 0, 0, 1);
        for (int task = 0; task < 8; ++task) {
            submit(builder, task % 2 == 0 ? "a" : "b", below(100), below(20), below(9), below(15));
        }
        const Analysis analysis = builder.analysed();
        std::array<double, 3> seconds{};
        for (int second = 0; second < analysis.makespan; ++second) {
            std::size_t state = 0;
            for (const Task& task : builder.run.tasks) {
                const double since = second - task.start.value_or(0);
                const bool is_submitted = since >= -task.queue_seconds.value_or(0) && since < task.held_seconds();
                state = is_submitted ? std::max<std::size_t>(state, since >= 0 ? 2 : 1) : state;
            }
            ++seconds.at(state);
        }
        const RunBudget& budget = analysis.budget;
        EXPECT_EQ(budget.gaps.seconds, seconds[0]);
        EXPECT_EQ(budget.queue.seconds, seconds[1]);
        EXPECT_NEAR(budget.staging.seconds.value_or(-1) + budget.command.seconds.value_or(-1), seconds[2], 1e-9);
    }
}

TEST(RunBudget, WhatTheInputDoesNotShowIsNotZero) {
    WorkflowBuilder builder;
    builder.add("a", 10);
    builder.add("b", 20, {0});
    EXPECT_EQ(builder.analysed().budget.command.seconds, std::nullopt);
    builder.run.makespan = 100;
    const RunBudget budget = builder.analysed().budget;
    EXPECT_EQ(budget.command.seconds, 30);
    EXPECT_EQ(budget.unexplained.seconds, 70);
    for (const BudgetPart* part : {&budget.queue, &budget.staging, &budget.gaps}) {
        EXPECT_EQ(part->seconds, std::nullopt);
    }
}

TEST(WorkflowGains, TasksThatTakeTurnsOnFewCoresGainAsTheyGetShorter) {
    WorkflowBuilder builder;
    for (int task = 0; task < 1000; ++task) {
        submit(builder, "wait", 2 * task, 0, 0, 100).cpu_seconds = 20;
    }
    const Analysis analysis = builder.analysed();
    EXPECT_NEAR(analysis.gains.at(0).seconds, 0.8 * analysis.makespan.value_or(0), 1e-6);
}

TEST(WorkflowGains, AQuickerTaskLetsThoseAfterItStartSooner) {
    WorkflowBuilder builder;
    // Two samples go through both stages. The second one's sort stalls, while the first one's call runs.
    submit(builder, "sort", 0, 0, 0, 100).cpu_seconds = 90;
    submit(builder, "sort", 0, 0, 0, 1000).cpu_seconds = 90;
    submit(builder, "call", 101, 0, 0, 2000);
    submit(builder, "call", 1001, 0, 0, 2000);
    submit(builder, "report", 3002, 0, 0, 500);
    EXPECT_EQ(builder.analysed().stages[0].saving_seconds, 900);
    // The report waits for both samples.
    builder.run.tasks[2].runtime = 2800;
    builder.run.tasks[2].cpu_seconds = 2800;
    EXPECT_EQ(builder.analysed().stages[0].saving_seconds, 100);
}

TEST(WorkflowGains, StagesThatComputeTakeOneLineAndDoNotLead) {
    WorkflowBuilder builder;
    for (int stage = 0; stage < 6; ++stage) {
        submit(builder, "MAIN:SUB:STEP" + std::to_string(stage), 500 * stage, 0, 0, 500);
    }
    submit(builder, "MAIN:COPY", 3000, 0, 0, 400).cpu_seconds = 40;
    const std::string text = text_of(builder);
    EXPECT_EQ(builder.analysed().stage_to_fix, 6U);
    EXPECT_THAT(text,
                AllOf(HasSubstr("Look at COPY first: up to 6 min"), Not(HasSubstr("MAIN")), Not(HasSubstr("\n2. ")),
                      HasSubstr("I/O is not the limit in STEP0, STEP1, STEP2 and 3 more stages")));
}

TEST(WorkflowGains, NamesKeepWhatTellsThemApart) {
    EXPECT_THAT(
        short_names({"N:A:INDEX", "N:B:INDEX", "N:B:QC", "SORT", "N:SORT", "N.X.MERGE", "fit.py", "sh: a.b.cdef"}),
        ElementsAre("A:INDEX", "B:INDEX", "QC", "SORT", "N:SORT", "MERGE", "fit.py", "sh: a.b.cdef"));
}

/// Four tasks of 100 s, 90 s of CPU and 1 GiB, and `count` that differ by these factors.
StageResult with_slow_tasks(int count, double time, double cpu, double bytes) {
    WorkflowBuilder builder;
    for (int number = 0; number < 4 + count; ++number) {
        const bool is_slow = number >= 4;
        Task& task = submit(builder, "map", 0, 0, 0, is_slow ? 100 * time : 100);
        task.cpu_seconds = is_slow ? 90 * cpu : 90;
        task.bytes_read = (is_slow ? bytes : 1) * GiB;
        task.bytes_written = 0;
    }
    return builder.analysed().stages[0];
}

TEST(Stalls, EqualWorkOfWhichSomeWaitsIsNoSkew) {
    for (const int count : {1, 4, 8}) {
        const StageResult stage = with_slow_tasks(count, 6, 1, 1);
        EXPECT_EQ(stage.judgement.bottleneck, "stalled_tasks");
        EXPECT_THAT(stage.judgement.also, Not(Contains("data_skew")));
        EXPECT_EQ(stage.snapshot.number("num_stalled_tasks"), count);
        EXPECT_EQ(stage.saving_seconds, 500);
    }
    EXPECT_EQ(with_slow_tasks(1, 40, 3, 3).judgement.bottleneck, "stalled_tasks");
}

TEST(Stalls, MoreWorkIsSkewAndALittleWaitingIsNeither) {
    EXPECT_EQ(with_slow_tasks(1, 6, 6, 6).judgement.bottleneck, "data_skew");
    EXPECT_EQ(with_slow_tasks(1, 6, 6, 1).judgement.bottleneck, "data_skew");
    EXPECT_EQ(with_slow_tasks(1, 6, 1, 6).judgement.bottleneck, "data_skew");
    EXPECT_EQ(with_slow_tasks(1, 1.5, 1, 1).judgement.bottleneck, "compute_bound");
}

TEST(Stalls, PollsThatMissedTheWorkShowNone) {
    WorkflowBuilder builder;
    builder.run.cpu_times_are_estimates = true;
    for (const double runtime : {100, 100, 900}) {
        builder.add("loop", runtime).cpu_seconds = 0.2;
    }
    EXPECT_EQ(builder.analysed().stages[0].judgement.bottleneck, "undetermined");
}

} // namespace
} // namespace iosage::testing::run_budget_test
