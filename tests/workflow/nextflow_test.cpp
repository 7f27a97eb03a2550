#include "workflow/reading.h"

namespace iosage::testing::nextflow_test {
namespace {

using workflow::TaskState;
using workflow::Workflow;

Workflow read_trace(const std::string& text) {
    return workflow::read_nextflow(InputFile::from_bytes("trace.txt", text));
}

std::string refusal_of_trace(const std::string& text) {
    const Error error = error_of([&] { read_trace(text); });
    return error.subject() + ": " + error.cause();
}

const std::string header = "task_id|hash|native_id|name|status|submit|duration|realtime|%cpu|rchar|wchar\n";
const std::string first = "1|aa/000001|71|index|COMPLETED|2021-03-04 23:59:00.500|1m 10s|2.5s|200.0%|1.5 KB|0\n";
const std::string failed = "2|aa/000002|72|align (a, b (2))|FAILED|2021-03-05 00:01:00.000|3s|366ms|-|-|-\n";
const std::string retry =
    "3|aa/000003|73|align (a, b (2))|COMPLETED|2021-03-05 00:02:00.000|1h 1s|1h|50.5%|2 GB|28 MB\n";

std::string with_tabs(const std::string& text) {
    return replace_all(text, "|", "\t");
}

const std::string trace = with_tabs(header + first + failed + retry);

std::string with_dates(const std::array<std::string, 3>& dates) {
    return replace_all(
        replace_all(replace_all(trace, "2021-03-04 23:59:00.500", dates[0]), "2021-03-05 00:01:00.000", dates[1]),
        "2021-03-05 00:02:00.000", dates[2]);
}

void expect_as_clean(const std::string& text) {
    EXPECT_EQ(described(read_trace(text)), described(read_trace(trace))) << text;
}

TEST(NextflowTrace, GivesStagesTimesAndVolumes) {
    const Workflow flow = read_trace(trace);
    EXPECT_THAT(flow.stages, ElementsAre("index", "align"));
    EXPECT_THAT(flow.warnings, IsEmpty());
    EXPECT_TRUE(flow.volumes_are_estimates);
    EXPECT_FALSE(flow.has_dependencies);
    const workflow::Task& index = flow.tasks.at(0);
    EXPECT_EQ(index.start, 1'614'902'340.5 + 67.5);
    EXPECT_EQ(index.runtime, 2.5);
    EXPECT_EQ(index.queue_seconds, 67.5);
    EXPECT_EQ(index.cpu_seconds, 5);
    EXPECT_EQ(index.bytes_read, 1536);
    EXPECT_EQ(index.bytes_written, 0);
    EXPECT_EQ(index.job_id, "71");
    EXPECT_EQ(index.folder, "aa/000001");
    EXPECT_EQ(flow.tasks.at(1).state, TaskState::failed);
    EXPECT_EQ(flow.tasks.at(1).bytes_read, std::nullopt);
    EXPECT_EQ(flow.tasks.at(2).id, "align (a, b (2))");
}

TEST(NextflowTrace, ReadsColumnsOnRequest) {
    const Workflow flow =
        read_trace("tag,process,start,submit,complete,cpus,syscr,syscw,read_bytes,hostname,workdir,exit\n"
                   "x,A:B,5000,2000,9000,4,10,5,77,n1,/w/aa/1,0\n"
                   "x,A:B,6000,2000,9000,4,10,5,77,n1,/w/aa/2,0\n"
                   "y,A:B,7000,2000,9000,4,10,5,77,n1,/w/aa/3,137\n");
    const workflow::Task& task = flow.tasks.at(0);
    EXPECT_THAT(flow.stages, ElementsAre("A:B"));
    EXPECT_EQ(task.id, "A:B (x)");
    EXPECT_EQ(task.start, 5);
    EXPECT_EQ(task.runtime, 4);
    EXPECT_EQ(task.queue_seconds, 3);
    EXPECT_EQ(task.cores, 4);
    EXPECT_EQ(task.requests, 15);
    EXPECT_EQ(task.bytes_read, 77);
    EXPECT_EQ(task.node, "n1");
    EXPECT_EQ(task.folder, "/w/aa/1");
    EXPECT_EQ(flow.tasks.at(1).id, "A:B (x) #2");
    EXPECT_EQ(flow.tasks.at(2).state, TaskState::failed);
    EXPECT_EQ(read_trace("name,complete,realtime\na,9000,1000\n").tasks.at(0).start, 8);
}

TEST(NextflowTrace, TellsTheQueueFromStaging) {
    const auto times = [](const std::string& columns, const std::string& cells) {
        const workflow::Task task = read_trace("name," + columns + "\na," + cells + "\n").tasks.at(0);
        return std::tuple(task.start, task.queue_seconds, task.staging_seconds, task.runtime);
    };
    const std::tuple expected(6.0, 5.0, 1495.0, 300.0);
    EXPECT_EQ(times("submit,start,complete,realtime", "1000,6000,1801000,5m"), expected);
    EXPECT_EQ(times("submit,start,duration,realtime", "1000,6000,30m,5m"), expected);
    EXPECT_EQ(times("start,complete,duration,realtime", "6000,1801000,30m,5m"), expected);
    EXPECT_EQ(times("submit,duration,realtime", "1000,30m,5m"), std::tuple(1501.0, 1500.0, std::nullopt, 300.0));
    // The start was noticed after the command had run for 3 s.
    EXPECT_EQ(times("submit,start,complete,realtime", "1000,9000,10000,4s"), std::tuple(6.0, 5.0, 0.0, 4.0));
}

TEST(NextflowTrace, AFieldMayStandInBothNotations) {
    EXPECT_EQ(described(read_trace("name,duration,realtime,duration,realtime\na,21s,19s,21000,19000\n")),
              described(read_trace("name,duration,realtime\na,21s,19s\n")));
}

TEST(NextflowTrace, RawUnitsAndOtherColumnOrdersChangeNothing) {
    expect_as_clean(
        "wchar;rchar;%cpu;realtime;duration;submit;status;name;native_id;hash;task_id\n"
        "0;1536;200;2500;70000;1614902340500;COMPLETED;index;71;aa/000001;1\n"
        "-;-;-;366;3000;1614902460000;FAILED;align (a, b (2));72;aa/000002;2\n"
        "29.360.128;2147483648;50,5;3600000;3601000;1614902520000;COMPLETED;align (a, b (2));73;aa/000003;3\n");
}

TEST(NextflowTrace, WayOfSavingChangesNothing) {
    expect_as_clean("\xEF\xBB\xBF" + replace_all(trace, "\n", " \t\r\n\r\n"));
    expect_as_clean(as_utf16(trace));
    expect_as_clean(replace_all(header, "|", " \t ") + with_tabs(first + failed + retry));
    expect_as_clean(replace_all(trace, "\t71\t", "\t71.0\t") + "# the end\n");
    expect_as_clean("My run\n\n" + trace.substr(0, trace.size() - 1));
    expect_as_clean(with_tabs(header + retry + first + failed));
    expect_as_clean(replace_all(trace, "\t", ","));
    expect_as_clean(replace_all(replace_all(trace, "\t", ";"), ".", ","));
    expect_as_clean('"' + replace_all(replace_all(trace.substr(0, trace.size() - 1), "\t", "\",\""), "\n", "\"\n\"") +
                    '"');
}

TEST(NextflowTrace, ReadsDatesThatASpreadsheetRewrote) {
    expect_as_clean(with_dates({"04.03.21 23:59:00,500", "5 Mar 2021 00:01:00", "2021-03-05T01:02:00+01:00"}));
    expect_as_clean(with_dates({"44259.9993113426", "44260,0006944444", "44260.0013888889"}));
}

TEST(NextflowTrace, TakesTheOrderOfDayAndMonthFromADayAboveTwelve) {
    const std::string expected =
        described(read_trace(with_dates({"2021-03-12 23:59:00.5", "2021-03-13 00:01:00", "2021-03-13 00:02:00"})));
    for (const std::string& text :
         {with_dates({"3/12/2021 11:59:00.5 PM", "3/13/2021 12:01:00 AM", "3/13/2021 12:02:00 AM"}),
          with_dates({"12/03/2021 23:59:00.5", "13/03/2021 00:01:00", "13/03/2021 00:02:00"})}) {
        EXPECT_EQ(described(read_trace(text)), expected);
    }
    EXPECT_THAT(refusal_of_trace(with_dates({"3/13/2021 23:59:00", "14/3/2021 00:01:00", "14/3/2021 00:02:00"})),
                HasSubstr("trace.txt:2: cannot read \"3/13/2021"));
}

TEST(NextflowTrace, SaysSoWhereTheDayOrTheMonthCouldBeFirst) {
    const Workflow flow =
        read_trace(with_dates({"04/03/2021 23:59:00.5", "05/03/2021 00:01:00", "05/03/2021 00:02:00"}));
    EXPECT_EQ(flow.tasks.at(0).start, std::nullopt);
    EXPECT_EQ(flow.tasks.at(0).runtime, 2.5);
    EXPECT_THAT(flow.warnings,
                ElementsAre(AllOf(HasSubstr("\"04/03/2021 23:59:00.5\" in trace.txt"), HasSubstr("year first"))));
}

TEST(NextflowTrace, NeedsNoOrderOfDayAndMonthWithinOneDay) {
    const Workflow flow = read_trace("name,start,realtime\na,04/03/2021 10:00:00,1s\nb,04/03/2021 10:01:00,1s\n");
    EXPECT_EQ(flow.tasks.at(1).start.value_or(0) - flow.tasks.at(0).start.value_or(0), 60);
    EXPECT_THAT(flow.warnings, IsEmpty());
}

TEST(NextflowTrace, WarnsOfDatesThatASpreadsheetCutDown) {
    for (const std::string remnant : {"59:00.5", "1.6149E+12", "3/4/2021"}) {
        const Workflow flow = read_trace(with_dates({remnant, remnant, remnant}));
        EXPECT_EQ(flow.tasks.at(0).start, std::nullopt);
        EXPECT_EQ(flow.tasks.at(0).queue_seconds, 67.5);
        EXPECT_THAT(flow.warnings, ElementsAre(HasSubstr(remnant)));
    }
    EXPECT_THAT(read_trace(with_dates({"3/14/21 23:59", "3/15/21 0:01", "3/15/21 0:02"})).warnings,
                ElementsAre(HasSubstr("lost their seconds")));
}

TEST(NextflowTrace, CountsEachTaskOfResumedRunsOnce) {
    const std::string cached = replace_all(first, "COMPLETED", "CACHED");
    expect_as_clean(with_tabs(header + first + failed + header + cached + retry));
    expect_as_clean(with_tabs(header + replace_all(cached, "index", "index (7)") + retry + header + first + failed));
    expect_as_clean(trace + trace);
    EXPECT_EQ(read_trace(header + cached).tasks.at(0).state, TaskState::cached);
    EXPECT_EQ(read_trace(header + first + "realtime|name\n7s|other\n").tasks.at(1).runtime, 7);
}

TEST(NextflowTrace, KeepsTasksThatOnlyLookAlike) {
    EXPECT_EQ(read_trace("hash,name,realtime\naa/1,a (1),1s\naa/1,a (2),1s\n").tasks.size(), 2);
    EXPECT_EQ(read_trace("cpus,name,realtime\n#N/A,a,1s\n1,b,1s\n").tasks.size(), 2);
    EXPECT_EQ(read_trace("process,realtime\na,1s\na,1s\n").tasks.size(), 2);
}

TEST(NextflowTrace, ReadsScriptsOfSeveralLines) {
    const std::string expected = described(read_trace("name\trealtime\na\t1s\nb\t2s\n"));
    EXPECT_EQ(described(read_trace("name\tscript\trealtime\na\t\n  ls\n\n  wc\n\t1s\nb\tls\t2s\n")), expected);
    EXPECT_EQ(described(read_trace("name\trealtime\tscript\na\t1s\t\n  ls\n  wc\nb\t2s\tls\n")), expected);
}

TEST(NextflowTrace, TakesDurationAsRuntimeWithAWarning) {
    const Workflow flow = read_trace("name\tsubmit\tduration\na\t1000\t1d 2h\n");
    EXPECT_EQ(flow.tasks.at(0).runtime, 26 * 3600);
    EXPECT_EQ(flow.tasks.at(0).start, 1);
    EXPECT_EQ(flow.tasks.at(0).queue_seconds, std::nullopt);
    EXPECT_THAT(flow.warnings, ElementsAre(HasSubstr("duration")));
}

TEST(NextflowTrace, LeavesOutALastLineThatIsCutOff) {
    const std::string whole = with_tabs(header + retry);
    const std::string last = with_tabs(replace_all(first, "|0\n", "|28.5 MB"));
    for (std::size_t length = 1; length < last.size(); ++length) {
        if (last.substr(length) == "28.5 MB") {
            continue; // An empty last cell is also how a spreadsheet saves an unknown value.
        }
        const Workflow flow = read_trace(whole + last.substr(0, length));
        EXPECT_EQ(flow.tasks.size(), 1) << length;
        EXPECT_THAT(flow.warnings, ElementsAre(HasSubstr("line 3 of trace.txt is cut off"))) << length;
    }
}

TEST(NextflowTrace, NamesWhatIsWrong) {
    EXPECT_THAT(refusal_of_trace("task_id\tstatus\trealtime\n"), HasSubstr("no column name or process"));
    EXPECT_THAT(refusal_of_trace("task_id\tname\n1\ta\n"), HasSubstr("no column realtime or duration"));
    EXPECT_THAT(refusal_of_trace("name\trealtime\trealtime\na\t1s\t2s\n"), HasSubstr("two columns are named realtime"));
    EXPECT_EQ(refusal_of_trace(replace_all(trace, "366ms", "soon")),
              "trace.txt:3: cannot read \"soon\" in column 8 (realtime)");
    EXPECT_THAT(refusal_of_trace(replace_all(trace, "1.5 KB", "-1")), HasSubstr("(rchar)"));
    EXPECT_THAT(refusal_of_trace(replace_all(trace, "03-04", "02-30")), HasSubstr("(submit)"));
    EXPECT_THAT(refusal_of_trace(replace_all(trace, "FAILED", "FINE")), HasSubstr("(status)"));
    EXPECT_THAT(refusal_of_trace(replace_all(trace, "\t-\t-\n", "\n")),
                HasSubstr(":3: the row ends before column rchar"));
    EXPECT_THAT(refusal_of_trace("name,realtime\na,1,5s\n"), HasSubstr("trace.txt:2"));
    EXPECT_THAT(refusal_of_trace(replace_all(trace, "index", "\"index")), HasSubstr(":2: a quote is never closed"));
    EXPECT_THAT(refusal_of_trace(header), HasSubstr("no task"));
    EXPECT_THAT(refusal_of_trace(first), HasSubstr("no row names the columns"));
}

TEST(NextflowTrace, ReadsRealTraces) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    for (const auto& [name, tasks, failures] : {std::tuple("openproblems", 217, 8), std::tuple("wfcommons", 29, 3)}) {
        const Workflow flow = read_trace(read_file(outside_data(fmt::format("workflows/nextflow/{}-trace.txt", name))));
        EXPECT_EQ(flow.tasks.size(), tasks);
        EXPECT_EQ(std::ranges::count(flow.tasks, TaskState::failed, &workflow::Task::state), failures);
        EXPECT_THAT(flow.stages, AllOf(Contains("get_software_versions"), Each(Not(HasSubstr("(")))));
        EXPECT_THAT(flow.warnings, IsEmpty());
    }
}

} // namespace
} // namespace iosage::testing::nextflow_test
