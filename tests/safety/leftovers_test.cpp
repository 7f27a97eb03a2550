// What IOSage keeps on disk while it works.
#include <sys/inotify.h>

#include <csignal>
#include <filesystem>

#include "base/drafts.h"
#include "safety/mishaps.h"
#include "safety/shell_session.h"
#include "support/sqlite/writer_lock.h"

namespace iosage::testing::leftovers_test {
namespace {

namespace fs = std::filesystem;
using APipe = ShellSession;
using Drafts = ShellSession;

TEST_F(APipe, OfSomethingElseIsRefusedBeforeItIsKept) {
    // No file may pass 4 MiB, and the source tells whether it was read to its end.
    for (const std::string command :
         {"iosage -", "iosage dump /dev/stdin", "iosage explore <(cat)", "iosage workflow -",
          "iosage fleet scan - --store fleet.db", "gzip -1 | iosage -"}) {
        const Outcome outcome =
            shell("ulimit -f 4096; { seq 10000000 && echo all was read >&2; } | { " + command + "; }");
        EXPECT_EQ(outcome.status, 1) << command;
        EXPECT_THAT(outcome.err, AllOf(Not(HasSubstr("all was read")), Not(HasSubstr("too large")),
                                       ::testing::ContainsRegex("not a |only WfFormat")))
            << command;
    }
}

TEST_F(APipe, OfALongInputIsReadWhole) {
    const Outcome text = shell("{ iosage dump $LOG; yes '#' | head -c 9000000; } | iosage - -f json");
    EXPECT_EQ(text.json().at("job").at("files").number(),
              run_iosage({example("many-files"), "-f", "json"}).json().at("job").at("files").number());
    const Outcome trace = shell(R"({ printf 'name\trealtime\n'; seq -f 'a (%g)	1s' 300000; } | iosage workflow -)");
    EXPECT_THAT(trace.out, HasSubstr("300,000 tasks")) << trace.err;
}

TEST_F(Drafts, OfAKilledCommandGoWhenItIsRunAgain) {
    const std::string run = source_path("examples/study/results/python/edge/1");
    using Words = std::vector<std::string>;
    for (const Words& words : {Words{"export", run, "-o", "x/out/"}, Words{"export", run, "-o", "x/calls.csv"}}) {
        const auto drafts = [&] { return shell("ls -A x | grep -c '^.iosage'").out; };
        fs::create_directory(folder / "x");
        const Mishap kill{.signal = SIGKILL, .watched = "x", .events = IN_CREATE, .lacks_unnamed_files = true};
        ASSERT_EQ(run_with(kill, words, folder.path()).termination.signal, SIGKILL);
        ASSERT_EQ(drafts(), "1\n");
        EXPECT_TRUE(run_with({.lacks_unnamed_files = true}, words, folder.path()).termination.is_success());
        EXPECT_EQ(drafts(), "0\n");
    }
}

TEST_F(Drafts, StayWhileTheirOwnerMayBeAtWork) {
    const std::string running = new_draft_path(folder.path());
    fs::create_directory(running);
    // Those of another node: one that is still written to, and one that is not.
    ASSERT_EQ(
        shell("mkdir .iosage-7-a-b.tmp .iosage-8-a-b.tmp .iosage-notes.tmp; touch .iosage-7-a-b.tmp/part;"
              "touch -d '2 days ago' .iosage-*; iosage export $SOURCE/examples/study/results/python/edge/1 -o out/")
            .status,
        0);
    EXPECT_TRUE(fs::exists(running));
    EXPECT_TRUE(fs::exists(folder / ".iosage-7-a-b.tmp/part"));
    EXPECT_TRUE(fs::exists(folder / ".iosage-notes.tmp"));
    EXPECT_FALSE(fs::exists(folder / ".iosage-8-a-b.tmp"));
}

TEST_F(Drafts, AStoreWithoutLocksHasOneWriterAtATime) {
    const std::vector<std::string> scan{"fleet", "scan", example("many-files"), "--store", "fleet.db"};
    const std::vector<std::string> stats{"fleet", "stats", "fleet.db"};
    const Mishap lustre{.lacks_locks = true};
    ASSERT_TRUE(run_with(lustre, scan, folder.path()).termination.is_success());
    {
        const sqlite::WriterLock writing(folder / "fleet.db");
        EXPECT_THAT(run_with(lustre, scan, folder.path()).messages, HasSubstr("another program is writing"));
        EXPECT_THAT(run_with(lustre, stats, folder.path()).messages, HasSubstr("another program is writing"));
    }
    const Mishap kill{.signal = SIGKILL, .watched = ".", .events = IN_CREATE, .lacks_locks = true};
    ASSERT_EQ(run_with(kill, scan, folder.path()).termination.signal, SIGKILL);
    ASSERT_TRUE(fs::is_symlink(folder / "fleet.db-lock"));
    EXPECT_TRUE(run_with(lustre, scan, folder.path()).termination.is_success());
    EXPECT_TRUE(run_with(lustre, stats, folder.path()).termination.is_success());
    EXPECT_FALSE(fs::is_symlink(folder / "fleet.db-lock"));
}

} // namespace
} // namespace iosage::testing::leftovers_test
