#include <filesystem>
#include <random>
#include <set>

#include "common/whole_table.h"
#include "export/documents.h"
#include "export/event_sorter.h"
#include "formats/recorder/parquet_process.h"
#include "formats/source.h"
#include "trace/tracing.h"

namespace iosage::testing::export_test {
namespace {

using Words = std::vector<std::string>;

const std::string results = source_path("examples/study/results");

Outcome exported(const Words& words) {
    return run_iosage(Words{"export"} + words);
}

TEST(Export, AFolderGetsTheLayoutOfAStudyAndReadsBackAlike) {
    const TempFolder folder;
    for (int round = 0; round < 2; ++round) {
        EXPECT_THAT(exported({results, "-o", folder / "out"}).err, HasSubstr("8,786 calls and 119 samples"));
    }
    EXPECT_THAT(files_below(folder / "out/gromacs/water/1", ""),
                ElementsAre(folder / "out/gromacs/water/1/dstat/srun_dstat_vm.log.json",
                            folder / "out/gromacs/water/1/tracer/12394.json"));
    for (const Words& options : {Words(), Words{"--samples", "dstat"}}) {
        EXPECT_EQ(exported(Words{folder / "out"} + options).out, exported(Words{results} + options).out);
    }
    EXPECT_THAT(exported({folder / "out", "-o", folder / "out"}).err, HasSubstr("its own input"));
}

TEST(Export, JsonEqualsTheStudysOwnButForItsDefects) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Node theirs =
        parse_json(read_file(outside_data("syscalls/converted_results/fio/bursts/1/tracer/16804.json")), "theirs");
    const Node ours = exported({results + "/fio/bursts/1"}).json();
    ASSERT_EQ(ours.items().size(), theirs.items().size());
    for (std::size_t index = 0; index < ours.items().size(); ++index) {
        for (const Node& expected : theirs.items()[index].members()) {
            const Node& value = ours.items()[index].at(expected.key());
            ASSERT_EQ(value.type(), expected.type()) << index << expected.key();
            if (value.type() == Node::Type::number) {
                ASSERT_EQ(value.number(), expected.number());
            } else if (value.type() == Node::Type::text) {
                // Their times have passed through a double.
                const std::size_t length = expected.key() == "timestamp" ? 19 : std::string::npos;
                ASSERT_EQ(value.text().substr(0, length), expected.text().substr(0, length));
            }
        }
    }
}

TEST(Export, ATableKeepsOddPathsAndLeavesUnknownsEmpty) {
    const WholeTable table(exported({results + "/python/edge", "-f", "csv"}).out, "systemcall");
    EXPECT_EQ(table.rows().size(), 251U);
    const auto column = [&](const char* name) {
        std::set<std::string> values;
        std::ranges::for_each(table.rows(),
                              [&](const auto& row) { values.emplace(row[table.column(name).value_or(0)]); });
        return values;
    };
    EXPECT_THAT(column("file_path"), Contains("d/a,b.dat"));
    EXPECT_THAT(column("return_value"), Contains("-1"));
    EXPECT_THAT(column("duration_ns"), ElementsAre(""));
    EXPECT_THAT(column("session_name"), ElementsAre("python_edge_run1", "python_edge_run2"));
}

TEST(Export, ParquetHasEveryCallOrNamesWhatIsMissing) {
    const TempFolder folder;
    const Outcome outcome = exported({results + "/gromacs/water/1", "-o", folder / "calls.parquet"});
    if (!std::filesystem::exists(recorder::parquet_program())) {
        EXPECT_THAT(outcome.err, HasSubstr("Parquet"));
        EXPECT_THAT(files_below(folder.path(), ""), IsEmpty());
        return;
    }
    const Outcome read =
        run_command({recorder::parquet_program()}, {folder / "calls.parquet" + std::string("\0ipid\0\0", 7)});
    const std::int64_t process = 12394;
    const std::string_view bytes(reinterpret_cast<const char*>(&process), sizeof process);
    EXPECT_EQ(read.out.size() - replace_all(read.out, std::string(bytes), "").size(), 547 * bytes.size());
}

TEST(Export, ChromeShowsUntimedCallsAsMoments) {
    const Node trace = exported({results + "/gromacs/water/1", "-f", "chrome"}).json();
    std::map<std::string, int> phases;
    for (const Node& event : trace.at("traceEvents").items()) {
        ++phases[event.at("ph").text()];
        EXPECT_EQ(event.find("dur"), nullptr);
        EXPECT_LT(event.at("tid").number(), 10);
    }
    EXPECT_EQ(phases["i"], 547);
    EXPECT_GT(phases["C"], 0);
}

TEST(Export, DocumentsHaveTheSameUniqueIdsInEitherFormat) {
    const TempFolder folder;
    exported({results + "/gromacs/water/1", "-o", folder / "out"});
    const auto ids_of = [](const std::string& path) {
        std::set<std::string> ids;
        exporting::stream_documents(*formats::Source::open(path).trace(), "s\"1",
                                    [&](const exporting::Document& document) {
                                        ids.emplace(document.id);
                                        EXPECT_EQ(parse_json(document.json, "").at("session_name").text(), "s\"1");
                                    });
        return ids;
    };
    EXPECT_EQ(ids_of(results + "/gromacs/water/1").size(), 556U);
    EXPECT_EQ(ids_of(folder / "out/gromacs/water/1"), ids_of(results + "/gromacs/water/1"));
}

TEST(Export, MistakesAreNamedAndNothingIsLost) {
    TempFolder folder;
    const std::string log = read_file(files_below(results + "/sqlite/inserts/1/tracer", "").at(0));
    const std::string input = folder.write("1/tracer/1_1", log);
    EXPECT_EQ(exported({folder / "1", "-o", input}).status, 2);
    EXPECT_EQ(read_file(input), log);
    EXPECT_EQ(exported({input, "-f", "xml"}).status, 2);
    EXPECT_EQ(exported({input, "-o", folder / "calls.tsv"}).status, 2);
    EXPECT_EQ(exported({input, "-f", "csv", "-o", folder.path()}).status, 2);
    const Outcome mixed = exported({example("checkpoint-buffered"), input});
    EXPECT_EQ(mixed.status, 1);
    EXPECT_THAT(mixed.err, HasSubstr("no single calls"));
    EXPECT_EQ(mixed.json().items().size(), 850U);
}

TEST(Export, RunsAreNotMixedInSilence) {
    TempFolder folder;
    folder.write("out/python/edge/1/tracer/77.json", "[]");
    EXPECT_THAT(exported({results + "/python/edge/1", "-o", folder / "out"}).err,
                HasSubstr("another export, such as 77.json"));
    EXPECT_THAT(files_below(folder / "out", ".json"), ElementsAre(folder / "out/python/edge/1/tracer/77.json"));
    exported({results + "/python", "-o", folder / "both.jsonl"});
    EXPECT_THAT(exported({folder / "both.jsonl"}).err, HasSubstr("several runs"));
}

TEST(Export, SortingThroughAFileGivesWhatSortingInMemoryDoes) {
    const auto sorted = [](std::size_t batch) {
        std::mt19937 random(9);
        exporting::EventSorter sorter(batch);
        for (std::int64_t number = 0; number < 3000; ++number) {
            sorter.add({.start = static_cast<Nanoseconds>(random() % 100),
                        .duration = static_cast<Nanoseconds>(random() % 9),
                        .size = number});
        }
        std::vector<std::pair<Nanoseconds, std::int64_t>> order;
        sorter.drain([&](const Event& event) { order.emplace_back(event.start + event.duration, event.size); });
        return order;
    };
    EXPECT_EQ(sorted(10'000).size(), 3000U);
    EXPECT_TRUE(std::ranges::is_sorted(sorted(10'000)));
    for (const std::size_t batch : {7, 600, 1000}) {
        EXPECT_EQ(sorted(batch), sorted(10'000));
    }
}

using ExportedRun = Tracing;

TEST_F(ExportedRun, KeepsItsDurationsAndBytes) {
    run_iosage({"run", "--trace-dir", traces(), "--", "sh", "-c", "dd if=/dev/zero of=a bs=1k count=300; cat a a > b"},
               {"", {}, work.path()});
    const Node original = run_iosage({traces(), "-f", "json"}).json();
    for (const char* name : {"calls.jsonl", "calls.json", "folder"}) {
        ASSERT_EQ(exported({traces(), "-o", work / name}).status, 0);
        const Node again = run_iosage({work / name, "-f", "jsonl"}).json();
        for (const char* key : {"bytes_read", "bytes_written"}) {
            EXPECT_EQ(again.at("job").at(key).number(), original.at("job").at(key).number()) << name;
        }
        EXPECT_GT(again.at("job").at("io_seconds").number(), 0);
    }
    const Node chrome = exported({traces(), "-f", "chrome"}).json();
    EXPECT_GE(std::ranges::count_if(
                  chrome.at("traceEvents").items(),
                  [](const Node& event) { return event.at("name").text() == "write" && event.at("dur").number() > 0; }),
              300);
}

} // namespace
} // namespace iosage::testing::export_test
