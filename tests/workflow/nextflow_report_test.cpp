#include "common/files.h"
#include "common/program.h"
#include "workflow/reading.h"

namespace iosage::testing::nextflow_report_test {
namespace {

using workflow::Workflow;

const std::string tasks = R"js([
{"task_id":"1","hash":"0a\/111111","native_id":"71","process":"W:ALIGN","tag":"-","name":"W:ALIGN (it\'s \u00e9)","status":"COMPLETED","exit":"0","submit":"1700000000000","start":"1700000001000","complete":"1700000601000","duration":"601000","realtime":"590000","%cpu":"380.0","rchar":"4000000000","wchar":"1000000000","syscr":"60000","syscw":"20000","workdir":"\/w\/0a\/111111","script":"\n echo \'a\\\' \"}]\" <\/script>\n","scratch":"true","cpus":"4","env":"TOKEN=hunter2"},{"task_id":"2","hash":"0b\/222222","process":"W:SORT","name":"W:SORT","status":"ABORTED","exit":"-","submit":"1700000602000","start":"0","complete":"-","realtime":"-","%cpu":"-","scratch":"-"}])js";

std::string page_with(const std::string& list) {
    return "<!DOCTYPE html>\n<title>[x] Nextflow Workflow Report</title>\n(<span></span>duration: <strong>10m 30s"
           "</strong>)\n<script>window.data_byprocess = {}; if (window.data == {}) f(window.data.trace);\n"
           "  window.data = { \"trace\":" +
           list + ", \"summary\":[{\"cpu\":NaN}] };\n</script>\n";
}

const std::string page = page_with(tasks);
const std::string trace = "task_id\thash\tname\tstatus\tsubmit\tduration\trealtime\n"
                          "1\t0a/111111\tW:ALIGN (a)\tCOMPLETED\t2023-11-14 23:13:20.000\t10m 1s\t9m 50s\n";

Workflow read_report(const std::string& text) {
    return workflow::read_nextflow_report(InputFile::from_bytes("report.html", text));
}

TEST(NextflowReport, GivesWhatTheDefaultTraceLacks) {
    const Workflow flow = read_report(page);
    EXPECT_EQ(flow.format, "Nextflow report");
    EXPECT_EQ(flow.makespan, 630);
    EXPECT_THAT(flow.stages, ElementsAre("W:ALIGN", "W:SORT"));
    const workflow::Task& task = flow.tasks.at(0);
    EXPECT_EQ(task.id, "W:ALIGN (it's é)");
    EXPECT_EQ(std::tuple(task.queue_seconds, task.staging_seconds, task.runtime), std::tuple(1.0, 10.0, 590.0));
    EXPECT_EQ(std::tuple(task.cores, task.requests, task.folder), std::tuple(4.0, 80'000.0, "/w/0a/111111"));
    EXPECT_TRUE(task.uses_scratch);
    EXPECT_EQ(flow.tasks.at(1).state, workflow::TaskState::failed);
    EXPECT_EQ(flow.tasks.at(1).cores, std::nullopt);
    EXPECT_EQ(read_report(replace_all(page, "COMPLETED", "CACHED")).makespan, std::nullopt);
}

TEST(NextflowReport, WayOfSavingChangesNothing) {
    for (const std::string& text :
         {as_utf16(page), "\xEF\xBB\xBF" + replace_all(page, "\n", "\r\n"),
          replace_all(replace_all(page, "data = {", "data={"), "\"cpus\":\"4\"", "\"cpus\":4")}) {
        EXPECT_EQ(described(read_report(text)), described(read_report(page)));
    }
}

TEST(NextflowReport, NamesWhatIsWrong) {
    const auto refusal = [](const std::string& text) {
        const Error error = error_of([&] { read_report(text); });
        return fmt::format("{}: {}; {}", error.subject(), error.cause(), error.help());
    };
    EXPECT_THAT(refusal(page_with("null")), AllOf(HasSubstr("report.maxTasks"), HasSubstr("-with-trace")));
    EXPECT_THAT(refusal(page_with("[]")), HasSubstr("the report holds no task"));
    EXPECT_THAT(refusal(replace_all(page, "590000", "soon")),
                HasSubstr("report.html:6: cannot read \"soon\" as the realtime of task 1"));
    for (std::size_t length = 0; length < page.find(", \"summary"); ++length) {
        EXPECT_THAT(refusal(page.substr(0, length)), HasSubstr("ends before its list of tasks")) << length;
    }
}

TEST(NextflowReport, AndTheTraceOfTheSameRunAreOneRun) {
    TempFolder folder;
    const auto run_in = [&](const std::string& report) {
        folder.write("info/trace.txt", trace);
        folder.write("info/report.html", report);
        const Outcome outcome = run_iosage({"workflow", folder / "info", "-f", "json"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out, Not(HasSubstr("hunter2")));
        return outcome.json();
    };
    EXPECT_EQ(run_in(page).at("workflow").at("format").text(), "Nextflow report");
    EXPECT_EQ(run_in(replace_all(page, "111111", "333333")).items().size(), 2U);
    const Node large = run_in(page_with("null"));
    EXPECT_EQ(large.at("workflow").at("format").text(), "Nextflow trace");
    EXPECT_THAT(large.at("warnings").texts(), ElementsAre(HasSubstr("report.html is left out")));
}

} // namespace
} // namespace iosage::testing::nextflow_report_test
