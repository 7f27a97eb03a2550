#include <fmt/format.h>

#include <filesystem>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::explore_test {
namespace {

/// One process that writes 4,000 small records in each of five bursts, 10 s apart.
std::string trace_text(int pid, const std::string& file) {
    const auto event = [&](const char* name, const char* category, std::int64_t microseconds,
                           const std::string& arguments) {
        return fmt::format(
            R"({{"name":"{}","cat":"{}","pid":{},"tid":1,"ts":{},"dur":500,"ph":"X","args":{{"hostname":"gpu7",{}}}}})"
            "\n",
            name, category, pid, 1'700'000'000'000'000 + microseconds, arguments);
    };
    std::string text = "[\n" + event("start", "dftracer", 0, R"("ppid":1)");
    for (std::int64_t call = 0; call < 20'000; ++call) {
        text += event("write", "POSIX", 5'000'000 + call / 4000 * 10'000'000 + call % 4000 * 500,
                      fmt::format(R"("fname":"{}","ret":4096,"fd":3)", file));
    }
    return text + event("end", "dftracer", 50'000'000, R"("num_events":1)") + "]\n";
}

class ExploreCommand : public ::testing::Test {
protected:
    Outcome run(const std::vector<std::string>& words) {
        return run_iosage(words, {.environment = {"XDG_CACHE_HOME=" + cache.path()}, .folder = folder.path()});
    }

    TempFolder folder;
    TempFolder cache;
    std::string first = folder.write("job/a.pfw", trace_text(1, "/scratch/jdoe/out1"));
    std::string second = folder.write("job/b.pfw", trace_text(2, "/scratch/jdoe/out2"));
};

TEST_F(ExploreCommand, SaysWhatWhereAndWhen) {
    EXPECT_THAT(run({"explore", "job"}).out,
                AllOf(HasSubstr("2 processes on 1 node"), HasSubstr("1. Data moves in many small requests"),
                      HasSubstr("iosage cards access_granularity"), HasSubstr("Files: /scratch/jdoe/out*"),
                      HasSubstr("in 5 phases"), HasSubstr("every 10.0 s"), HasSubstr("gpu7 pid 2")));
}

TEST_F(ExploreCommand, TimesMayHaveUnits) {
    const Outcome plain = run({"explore", "job", "-fcsv", "--bin", "0.5", "--in", "time=5.2"});
    EXPECT_THAT(plain.out, HasSubstr("5.00 to 5.50 s"));
    EXPECT_EQ(run({"explore", "job", "-fcsv", "--bin", "500ms", "--in", "time=5.2s"}).out, plain.out);
    EXPECT_EQ(run({"explore", "job", "--bin", "0ms"}).status, 2);
}

TEST_F(ExploreCommand, AConditionThatCanNeverHoldIsAMistake) {
    const Outcome result = run({"explore", "job", "--where", "operation == 'writes'"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, AllOf(HasSubstr("operation is never 'writes'"), HasSubstr("read, write, open")));
    EXPECT_EQ(run({"explore", "job", "--where", "'POSIX' != layer"}).status, 2);
    EXPECT_EQ(run({"explore", "job", "--where", "layer ~ 'p*'"}).status, 0);
}

TEST_F(ExploreCommand, SaysWhenTheLibraryAboveTakesFarLonger) {
    EXPECT_THAT(run({"explore", "job"}).out, ::testing::Not(HasSubstr("--layer")));
    std::string text = read_file(first);
    text.insert(text.rfind(']'), R"({"name":"MPI_File_write_all","cat":"MPIIO","pid":1,"tid":1,)"
                                 R"("ts":1700000005000000,"dur":42000000,"ph":"X","args":{"hostname":"gpu7"}})"
                                 "\n");
    folder.write("job/a.pfw", text);
    EXPECT_THAT(run({"explore", "job"}).out, HasSubstr("take 42.0 s on the slowest thread, and --layer mpiio"));
}

TEST_F(ExploreCommand, SaysWhenDxtCoversOnlyAPart) {
    const std::string traced = example("dxt-small-random-writes");
    EXPECT_THAT(run({"explore", traced}).out, ::testing::Not(HasSubstr("DXT has only")));
    EXPECT_THAT(run({"explore", traced, example("checkpoint-small-writes")}).out, HasSubstr("DXT has only 11.7 MiB"));
}

TEST_F(ExploreCommand, AnOutputIsNotNamedForAFormatThatItLacks) {
    const Outcome refused = run({"explore", "job", "-o", "out.parquet"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("cannot write parquet"));
    EXPECT_FALSE(std::filesystem::exists(folder / "out.parquet"));
    EXPECT_EQ(run({"explore", "job", "-o", "out.parquet", "-f", "text"}).status, 0);
    EXPECT_EQ(run({"explore", "job", "-o", "out.log"}).status, 0);
}

TEST_F(ExploreCommand, DiagnoseTakesAFolderOrItsFilesAsOneJobAndSaysWhen) {
    folder.write("job/a.pfw.gz.zindex", "SQLite format 3");
    for (const std::vector<std::string>& words :
         std::vector<std::vector<std::string>>{{"job", "-fjson"}, {"job/a.pfw", "job/b.pfw", "-fjson"}}) {
        const Node result = run(words).json();
        EXPECT_EQ(result.at("job").at("processes").number(), 2);
        EXPECT_THAT(result.at("findings").items().at(0).at("when").text(), HasSubstr("every 10.0 s"));
    }
    EXPECT_EQ(run({".", "-fjson"}).json().items().size(), 1U);
    EXPECT_THAT(run_iosage({"-"}, {.input = read_file(first)}).out, HasSubstr("small requests"));
}

TEST_F(ExploreCommand, AKilledJobGivesWhatItHasAndBadLinesAreCounted) {
    const std::string text = read_file(second);
    folder.write("job/b.pfw", text.substr(0, 2) + "oops\n" + text.substr(2, text.size() / 2));
    for (const char* command : {"explore", "diagnose"}) {
        const Outcome result = run({command, "job"});
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.out, AllOf(HasSubstr("small requests"), HasSubstr("cut short in job/b.pfw"),
                                      HasSubstr("b.pfw:2: oops")));
    }
    EXPECT_FALSE(run({"job", "-fjson"}).json().at("job").at("complete").flag());
}

TEST_F(ExploreCommand, TheCacheServesASecondQuestionButNeverAChangedInput) {
    const auto writes = [&](const std::string& option) {
        return run({"explore", "job", "-fjson", option}).json().at("workload").at("writes").number();
    };
    EXPECT_EQ(writes("--top=1"), 40'000);
    const std::vector<std::string> kept = files_below(cache.path(), ".aggregate");
    ASSERT_EQ(kept.size(), 1U);
    const auto stored = std::filesystem::last_write_time(kept[0]);
    EXPECT_EQ(writes("--in=process=2"), 20'000);
    EXPECT_EQ(std::filesystem::last_write_time(kept[0]), stored);
    EXPECT_EQ(run({"explore", "job", "-fjson"}).out, run({"explore", "job", "-fjson", "--no-cache", "-j1"}).out);

    std::filesystem::resize_file(kept[0], 100);
    EXPECT_EQ(writes("--top=1"), 40'000);
    folder.write("job/b.pfw", replace_all(read_file(second), "\"write\"", "\"pread\""));
    EXPECT_EQ(writes("--top=1"), 20'000);
    EXPECT_EQ(writes("--bin=5"), 20'000);
    EXPECT_EQ(files_below(cache.path(), ".aggregate").size(), 3U);
}

TEST_F(ExploreCommand, NamesStayTextInCsvAndSqlite) {
    const std::string name = "=1+1'); DROP TABLE subjects;--";
    folder.write("job/b.pfw", trace_text(2, name));
    EXPECT_THAT(run({"explore", "job", "-f", "csv", "--view", "file"}).out, HasSubstr("\nfile,\"'=1+1"));
    ASSERT_EQ(run({"explore", "job", "-o", "job.db"}).status, 0);
    EXPECT_EQ(run_command({"sqlite3", folder / "job.db",
                           "SELECT name, writes FROM subjects WHERE view = 'file' AND name LIKE '=%'; "
                           "SELECT pattern FROM reasons LIMIT 1; SELECT count(*) FROM phases; PRAGMA user_version"})
                  .out,
              name + "|20000\naccess_granularity\n5\n1\n");
}

TEST_F(ExploreCommand, AnonymizeCoversEveryFormat) {
    for (const std::string format : {"text", "json", "csv", "sqlite", "html"}) {
        for (const char* command : {"explore", format == "sqlite" ? "explore" : "diagnose"}) {
            EXPECT_THAT(run({command, "job", "--anonymize", "-f", format}).out,
                        AllOf(HasSubstr("nameA"), Not(HasSubstr("jdoe")), Not(HasSubstr("gpu7"))))
                << command << format;
        }
    }
}

TEST_F(ExploreCommand, WrongQuestionsGetAnErrorThatSaysWhatToDo) {
    folder.write("other/c.pfw", trace_text(3, "/f"));
    for (const std::vector<std::string>& words :
         std::vector<std::vector<std::string>>{{"explore", "job", "--view", "files"},
                                               {"explore", "job", "--where", "rank <"},
                                               {"explore", "job", "--in", "3"},
                                               {"explore", "job", "--layer", "nfs"},
                                               {"explore", "job", "other", "--merge"},
                                               {"explore", "job", example("checkpoint-buffered")},
                                               {"explore", "job", "-o", "job/a.pfw"},
                                               {"job", "other", "-o", "r.html"},
                                               {"explore", example("checkpoint-buffered"), "--view", "time"}}) {
        const Outcome result = run(words);
        EXPECT_EQ(result.status, 2) << join(words, " ");
        EXPECT_THAT(result.err, HasSubstr("help: "));
    }
}

TEST_F(ExploreCommand, TheManualsRuleFileWorks) {
    const std::string page = read_file(source_path("docs/explore.md"));
    const std::size_t start = page.find("```toml") + 8;
    folder.write("rules.toml", page.substr(start, page.find("```", start) - start));
    EXPECT_THAT(run({"explore", "job", "--rules", "rules.toml", "--group", "one=pid == 1"}).out,
                AllOf(HasSubstr("\ntier "), HasSubstr("\none ")));
}

} // namespace
} // namespace iosage::testing::explore_test
