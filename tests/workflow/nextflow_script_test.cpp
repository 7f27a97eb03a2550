// Nextflow writes a task's script and environment into its trace as they are.
#include <fmt/format.h>

#include "common/dice.h"
#include "workflow/reading.h"

namespace iosage::testing::nextflow_script_test {
namespace {

workflow::Workflow read_trace(const std::string& text) {
    return workflow::read_nextflow(InputFile::from_bytes("trace.txt", text));
}

const std::vector<std::string> pieces{
    "\n",      "\t",       "    ",           "\"$bin\" run", "cut -d'\t' -f2",
    "\n\tls",  "\n# note", "\r\n",           "a,b",          "echo \"",
    "\nEOF\n", "\n\n",     "\nid\tlength\n", "x=1",          "awk '{print $1\"\t\"$2}'"};

std::string trace_of(const std::vector<std::string>& columns, const std::string& separator,
                     const std::function<std::string()>& text) {
    std::string trace = join(columns, separator) + '\n';
    for (int task = 1; task <= 4; ++task) {
        const std::map<std::string, std::string> cells{{"task_id", std::to_string(task)},
                                                       {"hash", fmt::format("aa/00000{}", task)},
                                                       {"name", fmt::format("ALL:align (s{})", task)},
                                                       {"status", "COMPLETED"},
                                                       {"realtime", fmt::format("1m {}s", task)},
                                                       {"rchar", fmt::format("{} MB", task)},
                                                       {"cpus", std::to_string(task + 1)},
                                                       {"memory", "2 GB"},
                                                       {"queue", "-"}};
        std::vector<std::string> row;
        row.reserve(columns.size());
        for (const std::string& column : columns) {
            row.push_back(cells.contains(column) ? cells.at(column) : text());
        }
        trace += join(row, separator) + '\n';
    }
    return trace;
}

TEST(NextflowScripts, MayHoldAnything) {
    const std::vector<std::vector<std::string>> layouts{
        {"task_id", "hash", "name", "status", "realtime", "rchar", "script"},
        {"task_id", "name", "script", "status", "realtime", "rchar"},
        {"script", "task_id", "name", "status", "realtime"},
        {"task_id", "hash", "name", "realtime", "script", "queue", "cpus", "memory", "env", "rchar"},
        {"task_id", "hash", "name", "realtime", "script", "env"}};
    for (std::uint64_t round = 0; round < 400; ++round) {
        Dice dice(14, round);
        const std::vector<std::string>& columns = layouts[round % layouts.size()];
        const std::string separator = dice.happens(0.7) ? "\t" : ",";
        const std::string trace = trace_of(columns, separator, [&] {
            std::string text = "ls";
            for (auto left = dice.between(1, 8); left > 0; --left) {
                text.insert(dice.happens(0.5) ? 0 : text.size(), pieces[dice.next() % pieces.size()]);
            }
            return text;
        });
        const workflow::Workflow flow = read_trace(trace);
        ASSERT_EQ(flow.tasks.size(), 4U) << trace;
        ASSERT_EQ(described(flow), described(read_trace(trace_of(columns, separator, [] { return "ls"; })))) << trace;
        EXPECT_EQ(flow.tasks[3].runtime, 64);
        EXPECT_THAT(flow.warnings, IsEmpty()) << trace;
    }
}

TEST(NextflowScripts, LeaveTheOtherFaultsAsTheyAre) {
    const std::string header = "task_id\tname\tstatus\tscript\trealtime\trchar\twchar\n";
    const std::string first = "1\ta\tCOMPLETED\t\n\tlogin --token hunter22\n\t1s\t1 MB\t0\n";
    const workflow::Workflow cut = read_trace(header + first + "2\tb\tCOMPLETED\t\n\tls\t-l");
    EXPECT_EQ(cut.tasks.size(), 1U);
    EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("line 5 of trace.txt is cut off")));

    const Error bad = error_of([&] { read_trace(header + first + "2\tb\tCOMPLETED\tls\tsoon\t1 MB\t0\n"); });
    EXPECT_THAT(bad.what(), AllOf(HasSubstr("trace.txt:5"), HasSubstr("\"soon\""), Not(HasSubstr("hunter22"))));

    EXPECT_EQ(read_trace(header + first + "name\trealtime\nb\t2s\n").tasks.size(), 2U);
}

} // namespace
} // namespace iosage::testing::nextflow_script_test
