// No output replaces a file that the command reads or runs.
#include <fmt/format.h>

#include <filesystem>

#include "safety/mishaps.h"
#include "safety/shell_session.h"

namespace iosage::testing::inputs_kept_test {
namespace {

class AnInput : public ShellSession {
protected:
    void SetUp() override {
        folder.write("job.sh", "echo ran > ran.txt\n");
        folder.write("in.txt", "n=5\n");
    }

    void expect_refusal(const std::string& command) {
        const Tree before = tree_of(folder.path());
        const Outcome outcome = shell(command);
        EXPECT_EQ(outcome.status, 2) << command;
        EXPECT_THAT(outcome.err, HasSubstr("would destroy")) << command;
        EXPECT_TRUE(tree_of(folder.path()) == before) << command;
    }
};

TEST_F(AnInput, OfATracedCommandIsRefusedBeforeTheRun) {
    ASSERT_EQ(shell("ln -s in.txt soft; ln in.txt hard; mkdir bin; cp /bin/true bin/tool").status, 0);
    for (const std::string command :
         {"iosage run -o job.sh -- sh job.sh", "iosage run -o in.txt -- cat in.txt", "iosage run -o soft -- cat hard",
          "iosage run -o in.txt -- dd if=in.txt", "iosage run -o in.txt -- sh -c 'cat <in.txt'",
          "iosage run -o in.txt -- cat < in.txt", "PATH=$PWD/bin:$PATH iosage run -o bin/tool -- tool",
          "iosage run --job-files job.sh --patch in.txt -- cat in.txt"}) {
        expect_refusal(command);
    }
}

TEST_F(AnInput, ThatOnlyTheRunRevealsStaysAndSoDoesTheReport) {
    folder.write("read.sh", "cat in.txt; exit 7\n");
    const Outcome read = shell("iosage run -o in.txt -- sh read.sh");
    EXPECT_EQ(read.status, 7);
    EXPECT_EQ(content("in.txt"), "n=5\n");
    EXPECT_THAT(read.err, HasSubstr("writing in.2.txt"));
    EXPECT_THAT(content("in.2.txt"), HasSubstr("process"));

    EXPECT_EQ(shell("iosage run -o ran.txt -- sh job.sh").status, 0);
    EXPECT_EQ(content("ran.txt"), "ran\n");
    EXPECT_THAT(content("ran.2.txt"), HasSubstr("process"));

    folder.write("start.sh", "./tool\n");
    EXPECT_EQ(
        shell("cp /bin/true tool; iosage run -o tool -- sh start.sh; cmp tool /bin/true && test -s tool.2").status, 0);
}

TEST_F(AnInput, OfAnyOtherCommandIsRefusedToo) {
    folder.write("site.toml", "[site]\nlocal_scratch = \"/l\"\n");
    folder.write("config.toml", "threads = 1\n");
    ASSERT_EQ(shell("iosage dump $LOG > dump.txt; cp -r $SOURCE/knowledge own; cp $SOURCE/knowledge/model.json .;"
                    "cp $SOURCE/examples/workflows/snapshots.jsonl .; ln -s site.toml link")
                  .status,
              0);
    for (const std::string command :
         {"iosage $LOG --site site.toml -o site.toml", "iosage $LOG --site site.toml -o link",
          "IOSAGE_CONFIG=config.toml iosage dump $LOG -o config.toml", "iosage - -o dump.txt < dump.txt",
          "iosage /dev/stdin -o dump.txt < dump.txt", "iosage $LOG --model model.json -o model.json",
          "iosage $LOG --knowledge own -o own/model.json", "iosage workflow - -o snapshots.jsonl < snapshots.jsonl",
          "iosage workflow snapshots.jsonl --site site.toml -o site.toml",
          "iosage $LOG --job-files job.sh --site site.toml --patch site.toml",
          "iosage fleet scan $LOG --store new.db -f text -o ./new.db"}) {
        expect_refusal(command);
    }
}

TEST_F(AnInput, ThatIsOpenedDuringTheWorkStaysAndSoDoesTheOutput) {
    const Outcome outcome =
        shell("cp -r $SOURCE/knowledge own; iosage explore $LOG --knowledge own -o own/explore-rules.toml");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(content("own/explore-rules.toml"), read_file(source_path("knowledge/explore-rules.toml")));
    EXPECT_THAT(outcome.err, HasSubstr("the output is in own/explore-rules.2.toml"));
    EXPECT_THAT(content("own/explore-rules.2.toml"), HasSubstr("calls"));
}

TEST_F(AnInput, IsNotAnEarlierReportThatASearchHasSeen) {
    ASSERT_EQ(shell("mkdir logs; cp $LOG logs; cp -r $SOURCE/examples/study/results/python/edge/1 calls;"
                    "iosage run --trace-dir t -- cat in.txt")
                  .status,
              0);
    for (const std::string command :
         {"iosage logs -o logs/jobs.csv", "iosage $LOG --job-files . -o report.json --patch fix.patch",
          "iosage t -o t/report.txt", "iosage explore t -o t/report.json", "iosage workflow t -o t/flow.json",
          "iosage calls -o calls/report.txt", "iosage workflow logs -o logs/flow.txt", "iosage export t -o out/",
          "iosage fleet scan logs --store logs/fleet.db -o logs/scan.txt", "iosage run -o run.txt -- ls -l",
          "iosage forecast evaluate calls --results-dir . -o forecast.txt"}) {
        const Outcome outcome = shell(fmt::format("{0} && {0}", command));
        EXPECT_EQ(outcome.status, 0) << command << ": " << outcome.err;
    }
    EXPECT_FALSE(std::filesystem::exists(folder / "run.2.txt"));
}

} // namespace
} // namespace iosage::testing::inputs_kept_test
