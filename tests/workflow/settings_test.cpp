#include "base/text.h"
#include "base/units.h"
#include "workflow/observed/assembly.h"
#include "workflow/workflow_builder.h"

namespace iosage::testing::engine_settings_test {
namespace {

using namespace workflow;

using Change = std::function<void(Task&)>;

/// Tasks side by side that compute on one core and move 10 GiB, unless `change` says otherwise.
WorkflowBuilder run_of(Engine engine, const Change& change, int count = 3, const std::string& stage = "sort") {
    WorkflowBuilder builder;
    builder.run.engine = engine;
    builder.run.has_dependencies = false;
    for (int number = 0; number < count; ++number) {
        Task& task = builder.add(stage, 100);
        task.start = engine == Engine::nextflow ? std::optional(1000.0) : std::nullopt;
        task.cpu_seconds = 95;
        task.bytes_read = 6.0 * GiB;
        task.bytes_written = 4.0 * GiB;
        change(task);
    }
    return builder;
}

std::string snippets(const WorkflowBuilder& builder, const advise::Site& site = {}) {
    std::string all;
    for (const EngineSetting& setting : builder.analysed(site).settings) {
        EXPECT_THAT(setting.condition, Not(IsEmpty()));
        all += setting.snippet + setting.options;
    }
    return all;
}

Change both(const Change& first, const Change& second) {
    return [=](Task& task) {
        first(task);
        second(task);
    };
}

void waits(Task& task) {
    task.cpu_seconds = 10;
}

void stages_long(Task& task) {
    task.staging_seconds = 900;
}

void in_cloud(Task& task) {
    task.folder = "s3://bucket/work/0a/1";
}

void on_scratch(Task& task) {
    task.uses_scratch = true;
}

void only_reads(Task& task) {
    task.bytes_written = 0;
}

std::string nextflow(const Change& change, int count = 3) {
    return snippets(run_of(Engine::nextflow, change, count));
}

TEST(NextflowSettings, ScratchIsForTasksThatWaitAndWrite) {
    EXPECT_EQ(nextflow(waits), "process {\n    withName: 'sort' {\n        scratch = true\n    }\n}");
    EXPECT_THAT(snippets(run_of(Engine::nextflow, waits), {.local_scratch = "$LOCAL"}),
                HasSubstr("scratch = '$LOCAL'"));
    EXPECT_THAT(nextflow(both(both(waits, only_reads), [](Task& task) { task.requests = 3e6; })),
                HasSubstr("scratch = true\n        stageInMode = 'copy'"));
    EXPECT_EQ(nextflow([](Task& /*task*/) {}), "");
    const Change sleeps = [](Task& task) { task.bytes_read = task.bytes_written = MiB; };
    const Change large_requests = [](Task& task) { task.requests = 10'000; };
    const Change many_ranks = [](Task& task) { task.calls = CallTotals{.seconds = 80, .processes = 4}; };
    for (const Change& other :
         std::vector<Change>{in_cloud, on_scratch, only_reads, sleeps, large_requests, many_ranks}) {
        EXPECT_EQ(nextflow(both(waits, other)), "");
    }
}

TEST(NextflowSettings, StagingIsCutOnlyWhereThereIsDataToCopy) {
    EXPECT_THAT(nextflow(stages_long), HasSubstr("stageInMode = 'symlink'"));
    EXPECT_THAT(run_of(Engine::nextflow, stages_long).analysed().settings.at(0).condition,
                HasSubstr("never changes its inputs"));
    const Change writes = [](Task& task) { task.bytes_read = 0; };
    EXPECT_THAT(nextflow(both(both(stages_long, writes), on_scratch)), HasSubstr("scratch = false"));
    EXPECT_EQ(nextflow(both(stages_long, writes)), "");
    EXPECT_EQ(nextflow(both(stages_long, in_cloud)), "");
    EXPECT_EQ(nextflow(both(stages_long, [](Task& task) { task.bytes_read = task.bytes_written = MiB; })), "");
    EXPECT_THAT(nextflow(both(stages_long, waits)), Not(HasSubstr("symlink")));
}

TEST(NextflowSettings, AnArrayIsNoLargerThanWhatWasSubmittedAtOnce) {
    const Change queues = [](Task& task) { task.queue_seconds = 400; };
    EXPECT_THAT(nextflow(queues, 200), HasSubstr("array = 50"));
    EXPECT_EQ(nextflow(queues, 5), "");
    int number = 0;
    EXPECT_THAT(nextflow(both(queues, [&](Task& task) { task.start = 500 * (number++ / 12); }), 120),
                HasSubstr("array = 12"));
    EXPECT_EQ(nextflow(both(queues, [&](Task& task) { task.cores = 1 + number++ % 2; }), 200), "");
}

TEST(NextflowSettings, FewerCoresLeaveRoomForTheBusiestTask) {
    WorkflowBuilder builder = run_of(Engine::nextflow, [](Task& task) { task.cores = 12; });
    EXPECT_THAT(snippets(builder), HasSubstr("cpus = 2"));
    builder.run.tasks[0].cpu_seconds = 300;
    EXPECT_THAT(snippets(builder), HasSubstr("cpus = 4"));
    builder.run.tasks[0].cpu_seconds = 900;
    EXPECT_EQ(snippets(builder), "");
    EXPECT_THAT(nextflow(both(waits, [](Task& task) { task.cores = 12; })), Not(HasSubstr("cpus")));
}

TEST(EngineSettings, NamesStayText) {
    const std::string name = "!a.*'${x}\\\n\"";
    EXPECT_THAT(snippets(run_of(Engine::nextflow, waits, 3, name)),
                HasSubstr(R"(withName: '\\x21a\\x2e\\x2a\\x27\\x24\\x7bx\\x7d\\x5c\\x0a\\x22' {)"));
    const std::string rule = snippets(run_of(Engine::snakemake, waits, 3, name));
    EXPECT_THAT(split(rule, '\n'), ElementsAre(::testing::StartsWith("# "), ::testing::StartsWith("    shadow:")));
    EXPECT_EQ(snippets(run_of(Engine::other, waits)), "");
    WorkflowBuilder converted = run_of(Engine::nextflow, waits, 3, "MAIN.SUB.SORT");
    converted.run.format = "WfFormat 1.5";
    EXPECT_THAT(snippets(converted), HasSubstr("withName: 'MAIN:SUB:SORT'"));
}

TEST(SnakemakeSettings, ShadowAndGroups) {
    EXPECT_EQ(snippets(run_of(Engine::snakemake, waits), {.local_scratch = "/local"}),
              "rule sort:\n    shadow: \"minimal\"--shadow-prefix \"/local/$USER\"");
    const Change is_short = [](Task& task) { task.runtime = task.cpu_seconds = 3; };
    EXPECT_EQ(snippets(run_of(Engine::snakemake, is_short, 40)),
              "rule sort:\n    group: \"sort_jobs\"--group-components sort_jobs=10");
    EXPECT_EQ(snippets(run_of(Engine::snakemake, is_short, 5)), "");
}

/// One job writes 2 GiB in large requests, and each reader goes through that `passes` times.
WorkflowBuilder handing_on(int readers, double passes) {
    WorkflowBuilder builder;
    builder.run.engine = Engine::snakemake;
    const Index file = builder.file("/work/reads/S1.txt", 2.0 * GiB);
    Task& writer = builder.add("make", 100);
    writer.outputs = {file};
    writer.bytes_read = 0;
    writer.bytes_written = 2.0 * GiB;
    writer.requests = 2048;
    writer.calls = CallTotals{.seconds = 60};
    for (int reader = 0; reader < readers; ++reader) {
        Task& task = builder.add("use", 50, {0});
        task.inputs = {file};
        task.cpu_seconds = 50;
        task.bytes_read = passes * 2 * GiB;
    }
    return builder;
}

TEST(SnakemakeSettings, APipeNeedsOneReaderThatReadsOnce) {
    EXPECT_THAT(snippets(handing_on(1, 1)), AllOf(HasSubstr("rule make:"), HasSubstr("pipe("), HasSubstr("S1.txt")));
    for (const WorkflowBuilder& builder : {handing_on(2, 1), handing_on(1, 2)}) {
        EXPECT_THAT(snippets(builder), AllOf(HasSubstr("temp("), Not(HasSubstr("pipe("))));
    }
    EXPECT_EQ(snippets(handing_on(0, 1)), "");
}

TEST(SnakemakeSettings, ATracedJobFindsTheBenchmarkThatIsWrittenAsItEnds) {
    WorkflowBuilder builder;
    builder.add("a", 10).id = "a/S1";
    builder.add("b", 6).id = "b/S1";
    builder.add("c", 50).id = "c/S1";
    std::vector<ObservedTask> traced(3);
    traced[0].job = {104, 110.1};
    traced[1].job = {100, 110};
    traced[2].job = {111, 120};
    const auto write = [](const std::string& path, double time) {
        return FileAccess{.path = path, .writing = {time, time}};
    };
    const std::vector writes{write("/w/bench/a/S1.tsv", 110.2), write("/w/bench/b/S1.tsv", 110.3),
                             write("/w/bench/c/S1.tsv", 120.1)};
    // The third is of another run.
    EXPECT_THAT(match_benchmarked_jobs(builder.run, traced, writes),
                UnorderedElementsAre(std::pair(key_of_job(traced[0]), 1), std::pair(key_of_job(traced[1]), 0)));
}

} // namespace
} // namespace iosage::testing::engine_settings_test
