// Folders of outputs, and what is meant to be resumed.
#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "base/error.h"
#include "base/output_file.h"
#include "base/output_folder.h"
#include "common/files.h"
#include "safety/mishaps.h"

namespace iosage::testing::output_folder_test {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using Words = std::vector<std::string>;

struct FolderWriting {
    std::string name;
    Words words;
    /// The one that is written last.
    std::string last_folder;
    /// Enough for the first file, but not for all.
    std::uint64_t room = 0;
};

void PrintTo(const FolderWriting& writing, std::ostream* out) {
    *out << writing.name;
}

class AnOutputFolder : public ::testing::TestWithParam<FolderWriting> {
protected:
    Aftermath run(const Mishap& mishap) { return run_with(mishap, GetParam().words, home.path()); }

    /// Returns what a run writes, and leaves files of the same names with another content.
    Tree write_old_files() {
        EXPECT_TRUE(run({}).termination.is_success());
        const Tree whole = tree_of(home.path());
        for (const std::string& file : files_below(home.path(), "")) {
            write_file(file, "old");
        }
        return whole;
    }

    TempFolder home;
    const std::string last = GetParam().last_folder;
};

INSTANTIATE_TEST_SUITE_P(
    Commands, AnOutputFolder,
    ::testing::Values(FolderWriting{"export",
                                    {"export", source_path("examples/study/results/python"),
                                     source_path("examples/study/results/sqlite/inserts/1"), "-o", "out/deep/"},
                                    "out/deep/sqlite/inserts/1/dstat",
                                    100'000},
                      FolderWriting{"forecast",
                                    {"forecast", "evaluate", source_path("examples/study/results/python"),
                                     "--situations", "only", "--results-dir", "out/deep"},
                                    "out/deep/python/edge/only",
                                    2000}),
    ::testing::PrintToStringParamName());

TEST_P(AnOutputFolder, DoesNotAppearInPart) {
    const Aftermath full = run({.room = GetParam().room});
    EXPECT_EQ(full.termination.status, 1);
    EXPECT_THAT(full.messages, HasSubstr("error: out/deep/"));
    EXPECT_EQ(run({.signal = SIGINT, .watched = ".", .events = IN_CREATE}).termination.signal, SIGINT);
    ::chmod(home.path().c_str(), 0555);
    EXPECT_THAT(run({}).messages, HasSubstr("Permission denied"));
    ::chmod(home.path().c_str(), 0700);
    EXPECT_THAT(tree_of(home.path()), IsEmpty());
}

TEST_P(AnOutputFolder, IsAllOldOrAllNew) {
    const Tree whole = write_old_files();
    const Tree old = tree_of(home.path());
    EXPECT_EQ(run({.room = GetParam().room, .lacks_unnamed_files = true}).termination.status, 1);
    ::chmod((home / last).c_str(), 0555);
    EXPECT_THAT(run({}).messages, HasSubstr(last + ": cannot write: Permission denied"));
    ::chmod((home / last).c_str(), 0755);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        EXPECT_EQ(run({.signal = signal, .watched = last, .events = IN_CREATE}).termination.signal, signal);
    }
    EXPECT_TRUE(tree_of(home.path()) == old);
    // Once files have begun to move, the signal waits for the rest.
    EXPECT_EQ(run({.signal = SIGINT, .watched = last, .events = IN_MOVED_FROM}).termination.signal, SIGINT);
    EXPECT_TRUE(tree_of(home.path()) == whole);
}

TEST(OutputFolderCommit, TakesBackItsMovesIfOneFails) {
    TempFolder folder;
    folder.write("a/replaced", "old");
    folder.write("b/taken/by a folder", "old");
    const Tree old = tree_of(folder.path());
    {
        OutputFolder out(folder.path());
        for (const fs::path file : {"a/replaced", "a/added", "a/new/added", "b/taken"}) {
            write_file(out.draft_of(folder.path() / file.parent_path()) / file.filename(), "new");
        }
        EXPECT_THROW(out.commit(), Error);
    }
    EXPECT_EQ(tree_of(folder.path()), old);
}

TEST(OutputFolderCommit, JoinsAFolderThatAnotherCommandMadeMeanwhile) {
    const TempFolder folder;
    OutputFolder first(folder / "out");
    OutputFolder second(folder / "missing/../out/");
    write_file(first.draft_of(folder / "out/runs/1") / "calls", "1");
    write_file(second.draft_of(folder / "missing/../out/runs/2") / "calls", "2");
    first.commit();
    second.commit();
    EXPECT_THAT(tree_of(folder.path()),
                ElementsAre(Key("out"), Key("out/runs"), Key("out/runs/1"), Key("out/runs/1/calls"), Key("out/runs/2"),
                            Key("out/runs/2/calls")));
}

TEST(AnExportFolder, KeepsTheFilesOfAnotherRunOfTheSameName) {
    const TempFolder home;
    const Words words{"export", source_path("examples/study/results/python/edge/1"), "-o", "out/"};
    run_with({}, words, home.path());
    fs::copy(home / "out/python/edge/1/tracer/14613.json", home / "out/python/edge/1/tracer/77.json");
    const Tree expected = tree_of(home.path());
    EXPECT_THAT(run_with({}, words, home.path()).messages, HasSubstr("such as 77.json"));
    EXPECT_TRUE(tree_of(home.path()) == expected);
}

TEST(AStore, HoldsWholeLogsAndGoesOnAfterAMishap) {
    const TempFolder home;
    const auto run = [&](const Mishap& mishap, const Words& words) { return run_with(mishap, words, home.path()); };
    const Words scan{"fleet", "scan", source_path("data/training"), "--store", "part.db"};
    const Words merge{"fleet", "merge", "part.db", "--store", "all.db"};
    EXPECT_EQ(run({.room = 100}, scan).termination.status, 1);
    EXPECT_THAT(tree_of(home.path()), IsEmpty());

    run({}, {"fleet", "scan", example("many-files"), "--store", "part.db"});
    run({}, merge);
    const Tree small = tree_of(home.path());
    EXPECT_EQ(run({.room = small.at("part.db").size()}, scan).termination.status, 1);
    EXPECT_EQ(run({.signal = SIGTERM, .watched = ".", .events = IN_CREATE}, scan).termination.signal, SIGTERM);
    EXPECT_TRUE(run({}, scan).termination.is_success());

    EXPECT_EQ(run({.room = small.at("all.db").size()}, merge).termination.status, 1);
    EXPECT_EQ(run({.signal = SIGINT, .watched = ".", .events = IN_CREATE}, merge).termination.signal, SIGINT);
    EXPECT_THAT(tree_of(home.path()), ElementsAre(Key("all.db"), Key("part.db")));
    EXPECT_TRUE(run({}, merge).termination.is_success());
    run({}, {"fleet", "stats", "all.db", "-o", "all.csv"});
    run({}, {"fleet", "stats", "part.db", "-o", "part.csv"});
    const Tree end = tree_of(home.path());
    EXPECT_GT(std::ranges::count(end.at("all.csv"), '\n'), 100);
    EXPECT_TRUE(end.at("all.csv") == end.at("part.csv"));
}

TEST(AJournal, HoldsWholeLinesAndGoesOnAfterAFullDisk) {
    const TempFolder home;
    const Words words{"validate", "--baseline", ":", "--candidate", "true", "--no-trace", "--journal", "journal"};
    EXPECT_EQ(run_with({.room = 20}, words, home.path()).termination.status, 1);
    EXPECT_THAT(tree_of(home.path()), Not(Contains(Key("journal"))));
    EXPECT_THAT(run_with({.room = 1000}, words, home.path()).messages, HasSubstr("the same command resumes"));
    EXPECT_THAT(tree_of(home.path()).at("journal"), ::testing::EndsWith("}\n"));
    const Aftermath resumed = run_with({}, words, home.path());
    EXPECT_TRUE(resumed.termination.is_success());
    EXPECT_THAT(resumed.messages, HasSubstr("resuming from"));
}

TEST(ACache, ThatCannotBeWrittenCostsNoAnswer) {
    const TempFolder home;
    const Words words{"explore", source_path("examples/study/results/fio/bursts/1")};
    EXPECT_TRUE(run_with({.room = 50, .lacks_unnamed_files = true}, words, home.path()).termination.is_success());
    EXPECT_TRUE(fs::is_empty(home / "cache/iosage/explore"));
}

TEST(ASweep, LeavesNoScratchAndKeepsItsTablesTogether) {
    const TempFolder home;
    fs::copy(source_path("tests/stored/sweep-1"), home / "out", fs::copy_options::recursive);
    write_file(home / "out/labels.csv", "old");
    const Tree old = tree_of(home.path());
    Words words{"sweep", source_path("tests/stored/sweep-1.toml"), "-o", "out"};
    // There is room for the labels, and none for the measures.
    EXPECT_EQ(run_with({.room = 500}, words, home.path()).termination.status, 1);
    words.insert(words.end(), {"--repeats", "2"});
    EXPECT_EQ(
        run_with({.signal = SIGINT, .watched = "out/runs", .events = IN_CREATE}, words, home.path()).termination.signal,
        SIGINT);
    ::chmod((home / "out").c_str(), 0555);
    EXPECT_THAT(run_with({}, words, home.path()).messages, HasSubstr("labels.csv: cannot write"));
    ::chmod((home / "out").c_str(), 0755);
    EXPECT_TRUE(tree_of(home.path()) == old);
}

TEST(ATrace, ThatCannotBeWrittenLeavesTheCommandAloneAndNoFile) {
    const TempFolder home;
    const Aftermath after =
        run_with({.room = 20}, {"run", "--trace-dir", ".", "--", "sh", "-c", "exit 7"}, home.path());
    EXPECT_EQ(after.termination.status, 7);
    EXPECT_THAT(after.messages, HasSubstr("untraced"));
    EXPECT_THAT(tree_of(home.path()), IsEmpty());
}

} // namespace
} // namespace iosage::testing::output_folder_test
