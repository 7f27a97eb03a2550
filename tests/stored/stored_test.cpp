// README.md lists the samples, and the tests of those that are opened elsewhere.
#include <gmock/gmock.h>

#include <filesystem>

#include "base/input_file.h"
#include "base/text.h"
#include "common/files.h"
#include "common/program.h"
#include "formats/source.h"
#include "support/sqlite/database.h"

namespace iosage::testing::stored_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::SizeIs;
using Words = std::vector<std::string>;

std::string stored(const std::string& name) {
    return source_path("tests/stored/" + name);
}

Node json_of(Words words) {
    words.insert(words.end(), {"--format", "json"});
    const Outcome outcome = run_iosage(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.json();
}

std::string trace() {
    return stored("trace-1.node1.iotrace");
}

std::string snapshots() {
    return source_path("examples/workflows/snapshots.jsonl");
}

TEST(StoredModel, GivesTheProbabilitiesThatItGave) {
    for (const auto& [log, pattern, probability] :
         {std::tuple("checkpoint-small-writes", "access_granularity", 0.998951),
          {"random-reads", "access_pattern", 0.998854},
          {"rank0-funnel", "parallelism_efficiency", 0.998868},
          {"many-files", "file_strategy", 0.99886},
          {"many-files", "metadata_intensity", 0.000771},
          {"healthy-collective", "interface_choice", 0.000756},
          {"healthy-collective", "throughput_utilization", 0.000535}}) {
        const Node patterns = json_of({example(log), "--model", stored("model-1.json")}).at("patterns");
        EXPECT_NEAR(patterns.at(pattern).at("probability").number(), probability, 2e-6) << log;
    }
    const Node card =
        json_of({"cards", "access_granularity", "--model", stored("model-1.json")}).at("cards").items()[0];
    EXPECT_EQ(card.at("runs_with").number(), 145);
}

TEST(StoredTrace, HasAllItsCalls) {
    const Node dump = json_of({"dump", trace()});
    EXPECT_EQ(dump.at("job").at("command").text(), "./solver");
    EXPECT_EQ(dump.at("job").at("processes").number(), 2);
    EXPECT_NEAR(dump.at("job").at("start_time").number(), 1798235571.104528, 1e-5);
    EXPECT_THAT(dump.at("job").at("mounts").items(), SizeIs(5));
    EXPECT_EQ(dump.at("summary").at("events").number(), 2363);
    EXPECT_EQ(dump.at("summary").at("bytes_written").number(), 104'243);
    EXPECT_NEAR(dump.at("summary").at("write_seconds").number(), 5.767724699, 1e-9);
    EXPECT_THAT(dump.at("warnings").items(), SizeIs(0));
    EXPECT_THAT(run_iosage({"dump", trace(), "--events", "--format", "csv"}).out,
                AllOf(HasSubstr("0.132519819,0.000093314,node1,30286,30286,1,mpiio,MPI_File_write_at_all,1,"
                                "/scratch/field.dat,,,4096,4096,4096,0,"),
                      HasSubstr("posix,open,1,/scratch/missing.ini,,,,,,1,2"),
                      HasSubstr("0,posix,rename,1,/scratch/cells.new,/scratch/cells.dat"),
                      HasSubstr("stdio,fprintf,1,/scratch/log.txt,,15,0,11,11,0")));
    // Only the flags of its open say that the writes were synced.
    EXPECT_EQ(json_of({trace()}).at("findings").items().at(0).at("evidence").items().at(0).at("value").number(), 1500);
}

TEST(StoredTrace, OfVersionTwoHasItsCallsAndItsSums) {
    const std::string path = stored("trace-2.node1.iotrace");
    const Node dump = json_of({"dump", path});
    EXPECT_EQ(dump.at("summary").at("events").number(), 20'004);
    EXPECT_EQ(dump.at("summary").at("bytes_read").number(), 8'890'189);
    EXPECT_EQ(dump.at("summary").at("bytes_written").number(), 1'780'000);
    EXPECT_THAT(dump.at("warnings").texts(), ElementsAre(HasSubstr("summed up by file")));
    EXPECT_THAT(run_iosage({"dump", path}).out, HasSubstr("POSIX_SEQ_WRITES\t4999\t/srv/ordered.dat"));
}

TEST(StoredTrace, HasItsStacks) {
    const formats::Source source = formats::Source::open(trace());
    Catalogue names;
    double seconds = 0;
    for (std::size_t part = 0; part < source.trace()->part_count(); ++part) {
        for (const auto& [stack, files] : source.trace()->read_part(part, names, [](auto /*events*/) {}).stacks) {
            if (const auto cells = files.find("/scratch/cells.new"); cells != files.end()) {
                EXPECT_EQ(stack.at(0).module, "/scratch/solver");
                seconds += cells->second;
            }
        }
    }
    EXPECT_NEAR(seconds, 5.77, 0.2);
}

TEST(StoredSweep, IsNotRepeatedAndTrainingReadsBothItsTables) {
    const TempFolder folder;
    fs::copy(stored("sweep-1"), folder / "sweep", fs::copy_options::recursive);
    EXPECT_THAT(
        run_iosage({"sweep", stored("sweep-1.toml"), "-o", folder / "sweep", "--launcher", "false {ranks}"}).err,
        HasSubstr("2 of 2 runs, 2 from before"));
    for (const char* table : {"sweep-1/labels.csv", "sweep-1/measures.csv"}) {
        const Node scores = json_of({"evaluate", "--data", stored(table), "--model", stored("model-1.json")});
        EXPECT_EQ(scores.at("runs").number(), 2);
        EXPECT_EQ(scores.at("patterns").at("access_granularity").at("support").number(), 1);
        EXPECT_EQ(scores.at("micro_f1").number(), 1);
    }
}

TEST(StoredSnapshots, HaveTheirFigures) {
    const Node stages = json_of({"workflow", stored("snapshots-1.jsonl")}).at("stages");
    ASSERT_THAT(stages.items(), SizeIs(2));
    const Node& merge = stages.items()[1];
    EXPECT_EQ(merge.at("name").text(), "merge");
    EXPECT_NEAR(merge.at("figures").at("total_time_s").at("value").number(), 24.07335, 1e-6);
    EXPECT_EQ(merge.at("figures").at("operation").at("value").text(), "write");
    EXPECT_EQ(merge.at("figures").at("cpu_util_pct").at("status").text(), "estimated");
}

TEST(StoredAnswers, AreScored) {
    const Node scores =
        json_of({"evaluate", "--snapshots", snapshots(), "--only", "1-4", "--answers", stored("answers-1.jsonl")});
    const Node& recorded = scores.at("strategies").items().back();
    EXPECT_EQ(recorded.at("source").text(), "recorded");
    EXPECT_EQ(recorded.at("correct").number(), 4);
    EXPECT_EQ(recorded.at("grounding").at("grounded_signals").number(), 10);
}

/// IOSage never reads one, but users' queries do.
TEST(StoredExploration, HasNoColumnThatANewOneLacks) {
    TempFolder folder;
    folder.write("old.db", run_command({"gzip", "-dc", stored("exploration-1.db.gz")}).out);
    run_iosage({"explore", trace(), "--top", "3", "--format", "sqlite", "-o", folder / "new.db"});
    const auto texts = [&](const std::string& name, const std::string& query) {
        const sqlite::Database database(folder / name, sqlite::Database::Access::existing);
        Words found;
        for (auto rows = database.query(query); rows.next();) {
            found.emplace_back(rows.text(0));
        }
        return found;
    };
    for (const char* query : {"SELECT t.name || '.' || c.name FROM sqlite_master t, pragma_table_info(t.name) c",
                              "SELECT bytes_written || ' ' || calls || ' ' || write_seconds FROM workload",
                              "SELECT view || ' ' || calls FROM subjects WHERE name = '/scratch/cells.new'",
                              "SELECT 'version ' || user_version FROM pragma_user_version"}) {
        const Words old = texts("old.db", query);
        EXPECT_FALSE(old.empty()) << query;
        EXPECT_THAT(texts("new.db", query), IsSupersetOf(old));
    }
}

TEST(StoredFormats, OfANewerVersionAreRefusedByNumber) {
    struct Case {
        std::string sample;
        std::string version;
        std::string newer;
        Words words;
    };
    for (const auto& [sample, version, newer, words] :
         std::vector<Case>{{"model-1.json", "\"format_version\": 1", "\"format_version\": 99", {"cards", "--model"}},
                           {"trace-1.node1.iotrace", "IOT\x01", "IOT\x63", {"diagnose"}},
                           {"snapshots-1.jsonl", "\"schema_version\": 1", "\"schema_version\": 99", {"workflow"}},
                           {"answers-1.jsonl",
                            "\"format\": 1",
                            "\"format\": 99",
                            {"evaluate", "--snapshots", snapshots(), "--answers"}},
                           {"sweep-1/measures.csv", ",0,1,1,1,1,1,0,30", ",0,99,1,1,1,1,0,30", {"evaluate", "--data"}},
                           {"sweep-1/.iosage-sweep", "1", "99", {"sweep", stored("sweep-1.toml"), "-o"}}}) {
        TempFolder folder;
        std::string content = read_file(stored(sample));
        const std::string path = folder.write(sample, content.replace(content.find(version), version.size(), newer));
        Words command = words;
        command.push_back(words[0] == "sweep" ? folder / "sweep-1" : path);
        const Outcome outcome = run_iosage(command);
        EXPECT_EQ(outcome.status, 1) << sample;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("version 99"), HasSubstr("IOSage"))) << sample;
        EXPECT_EQ(read_file(path), content);
    }
}

} // namespace
} // namespace iosage::testing::stored_test
