#include <numeric>

#include "workflow/reading.h"

namespace iosage::testing::wfformat_test {
namespace {

using workflow::Workflow;

Workflow read_json(const std::string& text) {
    return workflow::read_wfformat(InputFile::from_bytes("flow.json", text));
}

std::string refusal_of(const std::string& text) {
    const Error error = error_of([&] { read_json(text); });
    return error.subject() + ": " + error.cause();
}

const std::string specification = R"("specification": {"tasks": [
  {"id": "split_ID01", "name": "split_ID01", "parents": [], "children": ["work_ID02", "work_ID03"],
   "inputFiles": ["in"], "outputFiles": ["a", "b"]},
  {"id": "work_ID02", "name": "work_ID02", "parents": ["split_ID01", "split_ID01"], "inputFiles": ["a", "a"]},
  {"id": "work_ID03", "name": "work_ID03", "parents": [], "children": [], "inputFiles": ["b"]}],
  "files": [{"id": "b", "sizeInBytes": 20}, {"id": "a", "sizeInBytes": 10}, {"id": "in", "sizeInBytes": 30}]})";
const std::string execution = R"("execution": {"makespanInSeconds": 12.5, "tasks": [
  {"id": "work_ID03", "runtimeInSeconds": 8},
  {"id": "work_ID02", "runtimeInSeconds": 0, "readBytes": null},
  {"id": "split_ID01", "runtimeInSeconds": 4, "avgCPU": 150, "coreCount": 2, "readBytes": 3000, "writtenBytes": 0,
   "executedAt": "1970-01-02T01:00:01+01:00", "machines": ["n1"], "command": {"program": "split", "arguments": []}}]})";

std::string instance(const std::string& parts) {
    return R"({"name": "demo", "schemaVersion": "1.5", "workflow": {)" + parts + "}}";
}

const std::string clean = instance(specification + ",\n" + execution);

std::string old_instance(const std::string& engine) {
    return R"({"schemaVersion": "1.2", "workflow": {"makespan": 12.5, "jobs": [
      {"name": "split_ID01", "id": "ID01", "runtime": 4, "avgCPU": 150, "cores": 2, "bytesRead": 3, "bytesWritten": 0,
       "machine": "n1", "executedAt": "19700102T000001+0000", "files": [{"link": "input", "name": "in", "size": 30},
       {"link": "output", "name": "a", "size": 10}, {"link": "output", "name": "b", "size": 20}]},
      {"name": "work_ID02", "runtime": 0, "parents": ["split_ID01"], "files": [{"link": "input", "name": "a"}]},
      {"name": "work_ID03", "runtime": 8, "parents": ["ID01"], "files": [{"link": "input", "name": "b"}]}]},
      "wms": {"name": ")" +
           engine + "\"}}";
}

/// Of tasks with these names and programs.
std::vector<std::string> stages_of(const std::vector<std::pair<std::string, std::string>>& tasks) {
    std::vector<std::string> specified;
    std::vector<std::string> executed;
    for (const auto& [name, program] : tasks) {
        specified.push_back(fmt::format(R"({{"id": "x_{}", "name": "{}"}})", executed.size(), name));
        executed.push_back(
            fmt::format(R"({{"id": "x_{}", "command": {{"program": "{}"}}}})", executed.size(), program));
    }
    return read_json(instance(fmt::format(R"("specification": {{"tasks": [{}]}}, "execution": {{"tasks": [{}]}})",
                                          join(specified, ","), join(executed, ","))))
        .stages;
}

TEST(WfFormat, GivesTasksEdgesFilesAndFigures) {
    const Workflow flow = read_json(clean);
    EXPECT_EQ(flow.name, "demo");
    EXPECT_EQ(flow.format, "WfFormat 1.5");
    EXPECT_TRUE(flow.has_dependencies);
    EXPECT_EQ(flow.makespan, 12.5);
    EXPECT_THAT(flow.stages, ElementsAre("split", "work"));
    EXPECT_THAT(flow.warnings, IsEmpty());
    const workflow::Task& split = flow.tasks.at(0);
    EXPECT_EQ(split.start, 86'401);
    EXPECT_EQ(split.cpu_seconds, 6);
    EXPECT_EQ(split.cores, 2);
    EXPECT_EQ(split.bytes_read, 3000);
    EXPECT_EQ(split.bytes_written, 0);
    EXPECT_EQ(split.node, "n1");
    EXPECT_EQ(flow.files.at(split.inputs.at(0)).bytes, 30);
    EXPECT_THAT(flow.tasks.at(1).parents, ElementsAre(0));
    EXPECT_THAT(flow.tasks.at(1).inputs, ElementsAre(split.outputs.at(0)));
    EXPECT_EQ(flow.tasks.at(1).bytes_read, std::nullopt);
    EXPECT_THAT(flow.tasks.at(2).parents, ElementsAre(0));
    EXPECT_EQ(flow.tasks.at(2).runtime, 8);
}

TEST(WfFormat, OrderOfKeysAndWayOfSavingChangeNothing) {
    const std::string reordered = instance(execution + "," + specification);
    const std::string long_line = replace_all(clean, "\n", std::string(400'000, ' '));
    for (const std::string& text :
         {reordered, "\xEF\xBB\xBF" + replace_all(clean, "\n", " \r\n\r\n"), as_utf16(long_line),
          as_utf16(replace_all(clean, "\n", "\r\n")), replace_all(clean, "\"1.5\"", "1.6"),
          replace_all(clean, ": 8}", R"(: "8", "metrics": {"id": [{"name": 1}]}})")}) {
        EXPECT_EQ(described(read_json(text)), described(read_json(clean)));
    }
}

TEST(WfFormat, KeepsCharactersThatLieAcrossPiecesOfUtf16) {
    for (const std::string padding : {"", " "}) {
        std::string wide = as_utf16(padding + R"({"name": ")");
        std::string name;
        for (int count = 0; count < 20'000; ++count) {
            wide.append("\x3D\xD8\x01\xDE");
            name += "\U0001F601";
        }
        EXPECT_EQ(read_json(wide + as_utf16(clean.substr(clean.find("\", "))).substr(2)).name, name);
    }
}

TEST(WfFormat, EarlierLayoutsGiveTheSameResult) {
    EXPECT_EQ(described(read_json(old_instance("other"))), described(read_json(clean)));
    const std::string later = replace_all(replace_all(old_instance("other"), "jobs", "tasks"), R"("runtime": 8)",
                                          R"("runtimeInSeconds": 8, "runtime": 99)");
    EXPECT_EQ(described(read_json(later)), described(read_json(clean)));
    EXPECT_EQ(read_json(old_instance("Pegasus")).tasks.at(0).bytes_read, 3);
}

TEST(WfFormat, WarnsOfWhatIsMissing) {
    const Workflow plan = read_json(instance(specification));
    EXPECT_EQ(plan.tasks.at(0).runtime, std::nullopt);
    EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr("no execution")));
    const Workflow undated = read_json(replace_all(clean, "1970-01-02T01:00:01+01:00", "at noon"));
    EXPECT_EQ(undated.tasks.at(0).start, std::nullopt);
    EXPECT_THAT(undated.warnings, ElementsAre(HasSubstr("at noon")));
    EXPECT_THAT(read_json(replace_all(clean, "1.5\"", "1.7\"")).warnings, ElementsAre(HasSubstr("1.7")));
}

TEST(WfFormat, SaysSoWhereTheDayOrTheMonthCouldBeFirst) {
    const auto with_starts = [](const std::string& first, const std::string& second) {
        return read_json(replace_all(replace_all(clean, "1970-01-02T01:00:01+01:00", first), R"("readBytes": null)",
                                     R"("executedAt": ")" + second + '"'));
    };
    const Workflow open = with_starts("03-04-21T23:00:00Z", "03-05-21T01:00:00Z");
    EXPECT_EQ(open.tasks.at(0).start, std::nullopt);
    EXPECT_THAT(open.warnings, ElementsAre(AllOf(HasSubstr("\"03-05-21T01:00:00Z\" in flow.json"),
                                                 HasSubstr("day or the month first"))));
    const Workflow settled = with_starts("12-03-21T23:00:00Z", "13-03-21T01:00:00Z");
    EXPECT_EQ(settled.tasks.at(1).start.value_or(0) - settled.tasks.at(0).start.value_or(0), 7200);
    EXPECT_THAT(settled.warnings, IsEmpty());
}

TEST(WfFormat, FormsStagesFromNamesAndPrograms) {
    EXPECT_THAT(stages_of({{"a_b_00000012", ""}, {"a_b_00000013", ""}, {"bowtie2", ""}, {"sort-7", ""}}),
                ElementsAre("a_b", "bowtie2", "sort"));
    EXPECT_THAT(stages_of({{"step_1", ""}, {"step_1", ""}, {"step_2", ""}, {"step_2", ""}}),
                ElementsAre("step_1", "step_2"));
    EXPECT_THAT(stages_of({{"map_map_lane_1_ID01", "map"}, {"map_map_lane_2_ID02", "map"}}), ElementsAre("map"));
    EXPECT_THAT(stages_of({{"bwa_index_ID1", "bwa"}, {"bwa_mem_ID2", "bwa"}}), ElementsAre("bwa_index", "bwa_mem"));
    EXPECT_THAT(stages_of({{"task_1", "/bin/sort"}, {"task_2", "gzip"}, {"task_3", "a\\nb"}}),
                ElementsAre("sort", "gzip", "task"));
    EXPECT_THAT(stages_of({{"map1", ""}, {"map2", ""}, {"map3", ""}, {"map4", ""}, {"pass1", ""}, {"pass2", ""}}),
                ElementsAre("map", "pass1", "pass2"));
    EXPECT_THAT(stages_of({{"cd x\\nmake", "cd x\\nmake"}}), ElementsAre("x"));
}

TEST(WfFormat, NamesWhatIsWrong) {
    EXPECT_THAT(refusal_of(replace_all(clean, R"(["split_ID01", "split_ID01"])", R"(["ghost"])")),
                HasSubstr(R"(flow.json:4: task "work_ID02" has the parent "ghost")"));
    EXPECT_THAT(refusal_of(replace_all(clean, R"(["work_ID02", )", R"(["ghost", )")), HasSubstr(R"(child "ghost")"));
    EXPECT_THAT(refusal_of(replace_all(clean, R"("id": "work_ID03", "name")", R"("id": "work_ID02", "name")")),
                HasSubstr(R"(two tasks have the id "work_ID02")"));
    EXPECT_THAT(refusal_of(replace_all(clean, R"("work_ID03", "runtime)", R"("ghost", "runtime)")),
                HasSubstr(R"(execution has the task "ghost")"));
    EXPECT_THAT(refusal_of(replace_all(clean, R"("work_ID03", "runtime)", R"("work_ID02", "runtime)")),
                HasSubstr(R"("work_ID02" twice)"));
    EXPECT_THAT(refusal_of(replace_all(clean, ": 8}", ": -8}")), HasSubstr("flow.json:8: runtimeInSeconds must be"));
    EXPECT_THAT(refusal_of(replace_all(clean, R"("parents": [])", R"("parents": 3)")),
                HasSubstr("parents must be a list"));
    EXPECT_THAT(refusal_of(instance("")), HasSubstr("no task"));
}

TEST(WfFormat, RefusesANewerMajorVersionWhereverItIsStated) {
    const Error error = error_of([] { read_json(R"({"workflow": {"tasks": 7}, "schemaVersion": "2.0"})"); });
    EXPECT_EQ(error.kind(), ErrorKind::unsupported);
    EXPECT_THAT(error.cause(), HasSubstr("2.0"));
}

TEST(WfFormat, GivesThePositionOfDamage) {
    for (std::size_t length = 0; length < clean.size(); ++length) {
        EXPECT_EQ(error_of([&] { read_json(clean.substr(0, length)); }).kind(), ErrorKind::truncated) << length;
    }
    EXPECT_THAT(refusal_of(replace_all(clean, "12.5,", "12.5")), HasSubstr("line 7, column"));
    EXPECT_EQ(error_of([] { read_json("{\"x\": " + std::string(100'000, '[')); }).kind(), ErrorKind::limit);
}

TEST(WfFormat, ReadsRealInstances) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    // Tasks, edges and stages.
    const std::map<std::string, std::array<std::size_t, 3>> expected{
        {"1000genome-chameleon-2ch-100k-001", {52, 76, 5}}, {"bacass-dirt02-001", {11, 14, 7}},
        {"blast-chameleon-small-001", {43, 120, 4}},        {"epigenomics-chameleon-hep-1seq-100k-001", {41, 48, 8}},
        {"montage-chameleon-2mass-005d-001", {58, 114, 8}}, {"sarek-dirt02-001", {26, 50, 26}}};
    for (const auto& [name, counts] : expected) {
        const Workflow flow =
            workflow::read_wfformat(InputFile::open(outside_data("workflows/wfinstances/" + name + ".json")));
        const std::size_t edges = std::accumulate(flow.tasks.begin(), flow.tasks.end(), std::size_t{0},
                                                  [](auto sum, const auto& task) { return sum + task.parents.size(); });
        EXPECT_THAT(counts, ElementsAre(flow.tasks.size(), edges, flow.stages.size())) << name;
        EXPECT_THAT(flow.warnings, IsEmpty()) << name;
    }
}

} // namespace
} // namespace iosage::testing::wfformat_test
