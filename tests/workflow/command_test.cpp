#include "base/input_file.h"
#include "common/chat_server.h"
#include "common/checks.h"
#include "common/files.h"
#include "common/program.h"

namespace iosage::testing::command_test {
namespace {

using Words = std::vector<std::string>;

Outcome workflow(Words words, const Invocation& invocation = {}) {
    words.insert(words.begin(), "workflow");
    return run_iosage(words, invocation);
}

void expect_reference_values(const Words& files) {
    SCOPED_TRACE(files[0]);
    Words reference{"python3", source_path("tests/workflow/reference.py")};
    reference.insert(reference.end(), files.begin(), files.end());
    const Node expected = run_command(reference).json();
    Words arguments = files;
    arguments.insert(arguments.end(), {"-f", "json"});
    const Node report = workflow(arguments).json();
    EXPECT_EQ(report.at("costliest_stage").text(), expected.at("stage").text());
    EXPECT_NEAR(report.at("workflow").at("task_seconds").number(), expected.at("all").number(), 1e-6);
    if (expected.at("critical").type() == Node::Type::null) {
        EXPECT_EQ(report.at("critical_path").type(), Node::Type::null);
    } else {
        EXPECT_NEAR(report.at("critical_path").at("seconds").number(), expected.at("critical").number(), 1e-6);
    }
}

TEST(WorkflowCommand, RealFilesAgreeWithAnIndependentCalculation) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    Words files = files_below(outside_data("workflows/wfinstances"), ".json");
    std::ranges::copy(files_below(outside_data("workflows/nextflow"), ".txt"), std::back_inserter(files));
    ASSERT_EQ(files.size(), 8U);
    for (const std::string& file : files) {
        expect_reference_values({file});
    }
}

TEST(WorkflowCommand, SoDoSnakemakesBenchmarks) {
    expect_reference_values(files_below(source_path("examples/workflows/snakemake"), ".tsv"));
}

TEST(WorkflowCommand, DarshanLogsShowWhoWroteWhatOthersRead) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Node report = workflow({outside_data("darshan/pydarshan/darshan-graph"), "-f", "json"}).json();
    const auto job = [](const std::string& id) { return id.substr(id.find("_id") + 3, 5); };
    Words edges;
    for (const Node& task : report.at("tasks").items()) {
        for (const std::string& parent : task.at("parents").texts()) {
            edges.push_back(job(parent) + ">" + job(task.at("id").text()));
        }
    }
    EXPECT_THAT(edges, UnorderedElementsAre("71296>71317", "71296>71326", "71303>71326", "71326>71344"));
    EXPECT_EQ(report.at("critical_path").at("tasks").texts().size(), 3U);
    const Node& unread = report.at("findings").items().back();
    EXPECT_EQ(unread.at("kind").text(), "unread_output");
    EXPECT_THAT(unread.at("files").texts(), ElementsAre(::testing::EndsWith("/Z")));
}

const std::string trace = "name\tstatus\trealtime\t%cpu\trchar\twchar\tstart\n"
                          "load (a)\tCOMPLETED\t100s\t5%\t4800 MB\t0\t2026-01-01 10:00:00\n"
                          "load (b)\tCOMPLETED\t100s\t5%\t4800 MB\t0\t2026-01-01 10:00:00\n"
                          "fit\tCOMPLETED\t20s\t99%\t1 MB\t1 MB\t2026-01-01 10:01:40\n";

TEST(WorkflowCommand, SaysWhatWouldSettleItAndASiteFileDoes) {
    TempFolder folder;
    const std::string path = folder.write("trace.txt", trace);
    EXPECT_THAT(workflow({path}).out, AllOf(HasSubstr("Look at load first"), HasSubstr("undetermined"),
                                            HasSubstr("peak_mb_s in a site file")));
    const std::string site = folder.write("site.toml", "[[site.file_system]]\npath = '/scratch'\npeak_mb_s = 100");
    EXPECT_THAT(workflow({path, "--site", site}).out,
                AllOf(HasSubstr("read_bandwidth_saturation"), HasSubstr("96% of the storage's peak")));
}

TEST(WorkflowCommand, ItsSnapshotsGiveTheSameVerdictsAgain) {
    const Node first = workflow({"-", "-f", "json"}, {trace}).json();
    const Node second = workflow({"-", "-f", "json"}, {workflow({"-", "-f", "jsonl"}, {trace}).out}).json();
    for (std::size_t stage = 0; stage < 2; ++stage) {
        for (const char* key : {"name", "bottleneck", "explanation"}) {
            EXPECT_EQ(second.at("stages").items().at(stage).at(key).text(),
                      first.at("stages").items().at(stage).at(key).text());
        }
    }
    EXPECT_EQ(second.at("stages").items()[0].at("figures").at("read_bw_mb_s").at("status").text(), "estimated");
}

TEST(WorkflowCommand, OneBadInputLeavesTheOthersAndNoInputIsOverwritten) {
    TempFolder folder;
    const std::string good = folder.write("run/trace.txt", trace);
    const Outcome outcome = workflow({folder.write("notes.md", "hello"), good, "-f", "json"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("notes.md: this is no workflow file"));
    EXPECT_THAT(outcome.out, HasSubstr("\"load\""));
    EXPECT_EQ(workflow({folder / "run", "-o", good}).status, 2);
    EXPECT_EQ(read_file(good), trace);
    EXPECT_EQ(workflow({}).status, 2);
    EXPECT_EQ(workflow({good, "--strategy", "few-shot"}).status, 2);
}

TEST(WorkflowCommand, ASnapshotsSlipsAreNamed) {
    const auto with = [](const std::string& field) {
        return workflow({"-"}, {R"({"stage": {"name": null}, "execution": {)" + field + "}}"});
    };
    EXPECT_THAT(with(R"("io_time_ration": 0.8)").err, HasSubstr("if you mean io_time_ratio"));
    EXPECT_THAT(with(R"("io_time_ratio": 87)").err, HasSubstr("above 1"));
    EXPECT_THAT(with(R"("IO_time_ratio": "0.1", "my_field": 3)").out, HasSubstr("compute_bound"));
}

TEST(WorkflowCommand, AModelsAnswerStandsBesideTheRulesAndIsChecked) {
    ChatServer server;
    server.then(
        openai_reply(R"({"bottleneck": "io_interference", "confidence": "high", "explanation": "Others are busy.",
                                 "key_signals": ["cpu_util_pct: 5", "competing_jobs: 9"]})"));
    const Words ask{"-",           "--llm", "--llm-provider", "vllm", "--llm-url", server.url(),
                    "--llm-model", "m",     "--llm-no-cache"};
    EXPECT_THAT(workflow(ask, {trace}).out, AllOf(HasSubstr("undetermined"), HasSubstr("says io_interference"),
                                                  ::testing::ContainsRegex("DOUBTFUL: .*competing_jobs")));
    server.then({.status = 401});
    const Outcome refused = workflow(ask, {trace});
    EXPECT_EQ(refused.status, 0);
    EXPECT_THAT(refused.out, AllOf(HasSubstr("Look at load first"), HasSubstr("no usable answer")));
}

TEST(WorkflowCommand, ATablesWarningsGoToStandardError) {
    const std::string dated = "name,start,realtime\na,04/03/2021 23:00:00,1s\nb,05/03/2021 01:00:00,1s\n";
    EXPECT_THAT(workflow({"-", "-f", "csv"}, {dated}).err, HasSubstr("the day or the month first"));
}

TEST(WorkflowCommand, NamesStayText) {
    const std::string odd = replace_all(trace, "load", "=<img src=x>\x1b[2J");
    EXPECT_THAT(workflow({"-", "-f", "html"}, {odd}).out,
                AllOf(HasSubstr("&lt;img"), Not(HasSubstr("<img")), HasSubstr("<svg")));
    EXPECT_THAT(workflow({"-"}, {odd}).out, Not(HasSubstr("\x1b")));
    EXPECT_THAT(workflow({"-", "-f", "csv"}, {odd}).out, Not(HasSubstr(",=")));
}

} // namespace
} // namespace iosage::testing::command_test
