#include "formats/table.h"
#include "workflow/reading.h"

namespace iosage::testing::kind_test {
namespace {

constexpr std::string_view wfformat = "WfFormat JSON";
constexpr std::string_view snapshots = "stage snapshots";
constexpr std::string_view nextflow = "a Nextflow trace";
constexpr std::string_view snakemake = "a Snakemake benchmark";
constexpr std::string_view other = "other";

std::string_view kind_of(const InputFile& file) {
    const formats::InputFormat* format =
        formats::recognise(file, {formats::Content::workflow, formats::Content::snapshots});
    return format != nullptr ? format->name : other;
}

void expect_kind(std::string_view kind, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
        for (const std::string& saved : {text, "\xEF\xBB\xBF\r\n" + text, as_utf16(text)}) {
            EXPECT_EQ(kind_of(InputFile::from_bytes("file", saved)), kind) << text.substr(0, 200);
        }
    }
}

TEST(WorkflowFileKind, KnowsWfFormatEvenLateOrDamaged) {
    expect_kind(wfformat,
                {R"({"workflow": {"specification": {"tasks": [)", R"({"workflow": {"execution": {"tasks": []}}})",
                 R"({"workflow": {"machines": [{}], "jobs": []}})", R"({"schemaVersion": "2.0", "workflow": {}})",
                 R"({"schemaVersion": "1.5", "runtimeSystem": {"na)",
                 R"({"description": ")" + std::string(2 * MiB, 'x') + R"(", "workflow": {"specification": {}}})"});
}

TEST(WorkflowFileKind, KnowsSnapshots) {
    const std::string snapshot = R"({"workflow": {"name": "w", "tasks": 3}, "stage": {"name": "s"}})";
    expect_kind(snapshots,
                {snapshot, "[" + snapshot + "]", snapshot + "\n" + snapshot, R"({"execution": {"io_time_ratio": 0.5}})",
                 R"({"io_metrics": {"io)", R"({"stage": "s", "io_time_ratio": 0.5})"});
}

TEST(WorkflowFileKind, KnowsTablesEvenIfTheyLackAColumn) {
    expect_kind(nextflow, {"task_id\thash\tname\trealtime\n", "Title\n\"Name\";\"Duration\"\n",
                           "task_id,status,rchar,mine\n", "process:realtime\n"});
    expect_kind(snakemake, {"s\th:m:s\n", "io_in;io_out;cpu_time\n", "{\"h:m:s\": \"0:00:01\", \"s\": 1}\n{"});
}

TEST(WorkflowFileKind, KnowsNextflowsReportByItsHead) {
    expect_kind("a Nextflow report",
                {"<!DOCTYPE html>\n<title>[big_euler] Nextflow Workflow Report</title>" + std::string(MiB, 'x')});
    expect_kind(other, {"<html><title>Timeline</title><script>window.data = { \"elapsed\": \"1s\" }",
                        "See the Nextflow workflow report</title>"});
}

TEST(WorkflowFileKind, LeavesOtherFilesAlone) {
    expect_kind(other, {"", "hello\n", "[]", "{}", "[1, 2]", "[section]\nname = 1\n", "name,status,owner\n",
                        "JobID|Submit|Start|End\n", "exit status\n", "from 2 s to 3 s\n", R"({"stage": "production"})",
                        R"({"schemaVersion": "1.5", "name": "x"})", R"({"traceEvents": [{"name": "read"}]})",
                        std::string(100'000, '['),
                        "[\n{\"name\": \"read\", \"ph\": \"X\", \"args\": {\"stage\": {}}}\n{\"name\": \"write\"}"});
    for (const std::string& path : {example("stat-storm"), source_path("examples/checkpoint-small-writes.txt"),
                                    source_path("examples/labels.csv"), source_path("README.md")}) {
        EXPECT_EQ(kind_of(InputFile::open(path)), other) << path;
    }
}

TEST(WorkflowFileKind, KnowsRealFiles) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    for (const auto& [folder, extension, kind] :
         {std::tuple("workflows/wfinstances", ".json", wfformat), std::tuple("workflows/nextflow", ".txt", nextflow),
          std::tuple("workflows", "snapshots.jsonl", snapshots), std::tuple("workflows", "answers.jsonl", other),
          std::tuple("traces/dftracer", "", other)}) {
        const std::vector<std::string> paths = files_below(outside_data(folder), extension);
        EXPECT_THAT(paths, Not(IsEmpty()));
        for (const std::string& path : paths) {
            EXPECT_EQ(kind_of(InputFile::open(path)), kind) << path;
        }
    }
}

} // namespace
} // namespace iosage::testing::kind_test
