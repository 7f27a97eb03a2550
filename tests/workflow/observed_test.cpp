#include "base/units.h"
#include "core/command_name.h"
#include "workflow/observed/assembly.h"
#include "workflow/workflow_builder.h"

namespace iosage::testing::observed_test {
namespace {

using namespace workflow;
using Names = std::vector<std::string>;

/// It takes one second: it reads in the first half and writes in the second.
ObservedTask command(const std::string& line, double start, const Names& reads, const Names& writes) {
    ObservedTask observed{.task = {.id = line, .start = start, .runtime = 1, .log = "logs/" + line}, .command = line};
    for (const std::string& path : reads) {
        observed.accesses.push_back({.path = path,
                                     .bytes_read = MiB,
                                     .seconds = 0.25,
                                     .read_extent = MiB,
                                     .reading = {start, start + 0.4},
                                     .exists = true});
    }
    for (const std::string& path : writes) {
        observed.accesses.push_back({.path = path,
                                     .bytes_written = MiB,
                                     .seconds = 0.25,
                                     .write_extent = MiB,
                                     .writing = {start + 0.5, start + 1},
                                     .exists = true});
    }
    return observed;
}

Names edges_of(const Workflow& run) {
    Names edges;
    for (const Task& task : run.tasks) {
        for (const Index parent : task.parents) {
            edges.push_back(run.tasks[parent].id + ">" + task.id);
        }
    }
    return edges;
}

TEST(WorkflowDataflow, AReaderDependsOnTheVersionThatItSaw) {
    const Workflow run =
        assemble({command("early", 0, {"f"}, {}), command("one", 2, {}, {"f"}), command("reader", 4, {"f"}, {}),
                  command("update", 6, {"f"}, {"f"}), command("late", 8, {"f"}, {})},
                 {});
    EXPECT_THAT(edges_of(run), ElementsAre("one>reader", "one>update", "update>late"));
    EXPECT_EQ(run.files.size(), 3U);
}

TEST(WorkflowDataflow, AllThatAppendedAreParents) {
    std::vector<ObservedTask> tasks{command("a", 0, {}, {"f"}), command("b", 2, {}, {"f"}), command("c", 4, {"f"}, {})};
    tasks[1].accesses[0].appends = true;
    const Workflow run = assemble(tasks, {});
    EXPECT_THAT(edges_of(run), ElementsAre("a>c", "b>c"));
    EXPECT_EQ(run.files.at(0).bytes, 2 * MiB);
}

TEST(WorkflowDataflow, TasksThatReadEachOthersFilesFormNoCycle) {
    std::vector<ObservedTask> tasks{command("a", 0, {"y"}, {"x"}), command("b", 0.1, {"x"}, {"y"})};
    tasks[0].accesses[0].reading.last = tasks[1].accesses[0].reading.last = 1;
    EXPECT_THAT(edges_of(assemble(tasks, {})), IsEmpty());
    tasks[0].clock_error = tasks[1].clock_error = 1;
    EXPECT_THAT(edges_of(assemble(tasks, {})), ElementsAre("a>b"));
}

TEST(WorkflowDataflow, WholeSecondsInALogDoNotHideAnEdge) {
    std::vector<ObservedTask> tasks{command("writer", 0, {}, {"f"}), command("reader", 0, {"f"}, {})};
    EXPECT_THAT(edges_of(assemble(tasks, {})), IsEmpty());
    tasks[1].clock_error = 1;
    EXPECT_THAT(edges_of(assemble(tasks, {})), ElementsAre("writer>reader"));
}

TEST(WorkflowStages, ACommandIsNamedByWhatItRuns) {
    EXPECT_EQ(name_command("/usr/bin/samtools sort -o a.bam").full(), "samtools sort");
    EXPECT_EQ(name_command("python3.11 -u bin/steps.py merge 4").full(), "steps.py merge");
    EXPECT_EQ(name_command("python -m pipeline.align a.fq").full(), "pipeline.align");
    EXPECT_EQ(name_command("java -Xmx4g -jar picard.jar").full(), "picard.jar");
    EXPECT_EQ(name_command("bash -e step.sh 3").full(), "step.sh");
    EXPECT_EQ(name_command("python3 -c write(1)").code, name_command("python3 -c write(22)").code);
    EXPECT_EQ(name_command("").full(), "unnamed");
}

TEST(WorkflowStages, StepsOfOneProgramAreApartAndItsSamplesTogether) {
    const std::vector<ObservedTask> tasks{
        command("align alpha", 0, {}, {"a"}),        command("align beta", 0.1, {}, {"b"}),
        command("tool merge", 2, {"a", "b"}, {"m"}), command("tool plot", 4, {"m"}, {}),
        command("dd 1", 6, {}, {"part1"}),           command("dd 2", 8, {}, {"part2"}),
        command("dd 3", 10, {}, {"other"})};
    EXPECT_THAT(assemble(tasks, {}).stages, ElementsAre("align", "tool merge", "tool plot", "dd", "dd (2)"));
    EXPECT_THAT(assemble(tasks, {{"rest", "[td]*"}, {"late", "tool *"}, {"late", "dd *"}}).stages,
                ElementsAre("align", "late"));
}

TEST(WorkflowStages, AProgramOnItsOwnOutputIsTwoStagesUnlessItLoops) {
    std::vector<ObservedTask> tasks;
    tasks.reserve(6);
    for (int step = 0; step < 6; ++step) {
        tasks.push_back(command("solve", 2 * step, {std::to_string(step)}, {std::to_string(step + 1)}));
    }
    EXPECT_THAT(assemble(tasks, {}).stages, ElementsAre("solve"));
    tasks.resize(2);
    EXPECT_THAT(assemble(tasks, {}).stages, ElementsAre("solve", "solve (2)"));
}

TEST(WorkflowJoin, ALogFindsItsTaskByFolderJobNameOrOutput) {
    WorkflowBuilder builder;
    builder.run.has_dependencies = false;
    builder.add("a", 1).folder = "09/f496c9";
    builder.add("b", 1).job_id = "4711";
    builder.add("c", 1).id = "ALIGN (s 1)";
    builder.add("d", 1).id = "ALIGN (s 12)";
    std::vector<ObservedTask> logs{command("x", 0, {}, {"/work/09/f496c9aa77/out"}),
                                   command("y", 2, {"/work/09/f496c9aa77/out"}, {}),
                                   command("ALIGN_s_1.darshan", 2, {}, {"p"}), command("ALIGN_s_12/log", 4, {"p"}, {}),
                                   command("stray", 0, {}, {})};
    logs[1].task.job_id = "4711";
    Workflow run = builder.run;
    join_logs(run, logs);
    EXPECT_THAT(edges_of(run), ElementsAre("a0>b1", "ALIGN (s 1)>ALIGN (s 12)"));
    EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("1 log, such as logs/stray")));
    EXPECT_EQ(analyse(run, advise::Site(), workflow_rules()).stages[1].snapshot.number("io_time_ratio"), 0.25);

    builder.run.tasks[3].outputs = {builder.file("table.csv", 1)};
    join_logs(builder.run, {command("z", 0, {}, {"/scratch/table.csv"})});
    EXPECT_EQ(builder.run.tasks[3].log, "logs/z");
    EXPECT_FALSE(builder.run.has_dependencies);
    EXPECT_THAT(builder.run.warnings, ElementsAre("only 1 of 4 tasks have a log"));
}

} // namespace
} // namespace iosage::testing::observed_test
