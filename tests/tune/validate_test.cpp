// Sleeps stand for work. They differ so much that no verdict here depends on the machine's speed.
#include <csignal>

#include "trace/launch/kernel_files.h"
#include "tune/measuring.h"
#include "tune/speedup.h"

namespace iosage::testing::validate_test {
namespace {

using namespace tune;
using Validate = Measuring;

TEST_F(Validate, TellsFasterFromSlower) {
    const Outcome faster = validate("sleep 0.3", "true", {"--plot", "../pairs.svg"});
    EXPECT_EQ(faster.status, 0) << faster.err;
    const Node json = faster.json();
    EXPECT_EQ(json.at("verdict").text(), "faster");
    EXPECT_GT(json.at("interval").items().at(0).number(), 1);
    EXPECT_GE(json.at("interval").items().at(1).number(), json.at("speedup").number());
    EXPECT_EQ(json.at("coverage").number(), 0.9375);
    EXPECT_THAT(faster.err, HasSubstr(" left"));
    EXPECT_THAT(read_file(top / "pairs.svg"), AllOf(StartsWith("<svg"), HasSubstr("Faster"), HasSubstr("<circle")));

    const Outcome slower = validate("true", "sleep 0.3", {"--fail-on", "slower"});
    EXPECT_EQ(verdict(slower), "slower");
    EXPECT_EQ(slower.status, 3);
    EXPECT_THAT(files_below(top / "home", ""), IsEmpty());
}

TEST_F(Validate, RunsInTheSeedsOrderWithSetUpAndCleanUp) {
    const Outcome outcome = iosage({"validate", "--baseline", "echo b >>$LOG", "--candidate", "echo c >>$LOG", "--seed",
                                    "3", "--setup", "echo $IOSAGE_SIDE >>$LOG", "--cleanup", "echo . >>$LOG"});
    std::vector<Side> order = draw_order(11, 3);
    order.insert(order.begin(), Side::baseline);
    std::string expected;
    for (const Side first : order) {
        expected += first == Side::baseline ? "baseline b . candidate c . " : "candidate c . baseline b . ";
    }
    EXPECT_EQ(join(log(), " "), trim(expected));
    EXPECT_EQ(outcome.json().at("pairs").items().size(), 11);
    EXPECT_NE(draw_order(11, 3), draw_order(11, 4));
}

TEST_F(Validate, ACandidateThatSkipsWorkIsInvalid) {
    const std::string baseline = "mkdir -p out; echo 1 >out/a; echo 2 >out/b";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"exit 4", "exit status 4"},
        {"kill -SEGV $$", "signal 11"},
        {"true", "did not write out"},
        {"echo 1 >out/a", "out/b is missing"},
        {"echo 1 >out/a; echo 3 >out/b", "out/b has 2 bytes"},
        {baseline + "; echo >out/c", "out/c is new"},
        {baseline + "; echo x >>$LOG; [ $(wc -l <$LOG) -lt 4 ] || echo >>out/a", "out/a has 3 bytes"},
    };
    for (const auto& [candidate, cause] : cases) {
        const Outcome outcome = validate(baseline, candidate, {"--check-output", "out"});
        EXPECT_EQ(outcome.status, 1);
        EXPECT_EQ(verdict(outcome), "invalid");
        EXPECT_THAT(reason(outcome), HasSubstr(cause));
        EXPECT_EQ(outcome.json().at("speedup").type(), Node::Type::null);
    }
    EXPECT_NE(verdict(validate(baseline, baseline, {"--check-output", "out/[ab]", "--warmup", "0"})), "invalid");
}

TEST_F(Validate, SaysWhenTheBaselineIsAtFault) {
    const Outcome failing = validate("echo no input >&2; exit 2", "true");
    EXPECT_EQ(failing.status, 1);
    EXPECT_THAT(failing.err, AllOf(HasSubstr("unchanged job ended with exit status 2"), HasSubstr("no input")));
    EXPECT_THAT(validate("true", "true", {"--check-output", "typo"}).err,
                HasSubstr("typo: the unchanged job wrote no"));
    EXPECT_THAT(reason(validate("echo $$ >a", "echo $$ >a", {"--check-output", "a"})), HasSubstr("baseline's own"));
    EXPECT_THAT(validate("true", "true", {"--setup", "false"}).err, HasSubstr("--setup: the command ended"));
}

TEST_F(Validate, ClassBNeedsACheckAndClassCIsMarked) {
    const std::string text = "echo data >out";
    const std::string packed = "echo data | gzip >out";
    EXPECT_EQ(validate(text, packed, {"--class", "B", "--check-output", "out"}).status, 2);
    EXPECT_EQ(validate(text, packed, {"--class", "B", "--check-output", "out", "--check-same", "gzip -cdf out"}).status,
              0);
    EXPECT_EQ(verdict(validate(text, "echo dat | gzip >out", {"--class", "b", "--check-same", "gzip -cdf out"})),
              "invalid");
    EXPECT_EQ(validate(text, packed, {"--class", "B", "--check", "gzip -t <out"}).status, 0);
    EXPECT_THAT(reason(validate(text, text, {"--class", "B", "--check", "gzip -t <out"})), HasSubstr("failed --check"));
    EXPECT_TRUE(validate(text, text, {"--class", "C"}).json().at("unequal_work").flag());
}

TEST_F(Validate, ReportsTheBytesMoved) {
    const Node json = validate("dd if=/dev/zero of=a bs=4k count=256", "dd if=a of=b bs=4k count=8").json();
    EXPECT_EQ(json.at("baseline").at("bytes_written").number(), MiB);
    EXPECT_EQ(json.at("candidate").at("bytes_written").number(), 32 * KiB);
    EXPECT_EQ(json.at("candidate").at("bytes_read").number(), 32 * KiB);
    EXPECT_THAT(json.at("warnings").texts(), Contains(HasSubstr("different amounts")));
}

bool ends_soon(const std::string& process) {
    for (int waits = 0; waits < 500 && launch::is_alive(std::stoi(process)); ++waits) {
        ::usleep(10'000);
    }
    return !launch::is_alive(std::stoi(process));
}

TEST_F(Validate, ATimeOutEndsEveryProcess) {
    const Outcome outcome = validate(
        "true",
        "sleep 99 & echo $! >>$LOG; setsid sleep 99 & echo $! >>$LOG; trap '' TERM; sleep 99 & echo $! >>$LOG; wait",
        {"--timeout", "1.5s"});
    EXPECT_THAT(reason(outcome), HasSubstr("time-out"));
    ASSERT_EQ(log().size(), 3);
    EXPECT_THAT(log(), Each(::testing::Truly(ends_soon)));
}

TEST_F(Validate, WorkLeftInTheBackgroundDoesNotCount) {
    const Outcome outcome = validate("echo 1 >a", "(sleep 9; echo 1 >a) &", {"--check-output", "a"});
    EXPECT_EQ(verdict(outcome), "invalid");
    EXPECT_THAT(outcome.err, HasSubstr("leaves processes running"));
    EXPECT_EQ(validate("true", "setsid sleep 99 & echo $! >>$LOG", {"--pairs", "1"}).status, 0);
    EXPECT_THAT(log(), ElementsAre(::testing::Truly(ends_soon), ::testing::Truly(ends_soon)));
}

TEST_F(Validate, TheJobDiesWithUs) {
    const Words words{"validate", "--baseline", "sleep 99 & echo $! >>$LOG; wait", "--candidate", "true"};
    EXPECT_EQ(interrupt(words, 1, "KILL").status, 128 + SIGKILL);
    EXPECT_EQ(interrupt(words, 2, "INT").status, 128 + SIGINT);
    EXPECT_THAT(log(), Each(::testing::Truly(ends_soon)));
}

TEST_F(Validate, ASchedulersWarningStopsItCleanly) {
    const Words words{"validate", "--baseline", "echo x >>$LOG; sleep 99", "--candidate", "true"};
    EXPECT_EQ(interrupt(words, 1, "USR1").status, 128 + SIGUSR1);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top.path())) {
        EXPECT_THAT(entry.path().native(), ::testing::Not(HasSubstr(".iosage-copy-")));
    }
}

TEST_F(Validate, ResumesAfterAnInterruption) {
    // The seventh run hangs once, so three pairs are done.
    const std::string command = "echo x >>$LOG; [ $(wc -l <$LOG) != 7 ] || sleep 99";
    const Words words{"validate", "--baseline", command, "--candidate", command, "--warmup", "0"};
    for (const char* signal : {"TERM", "KILL"}) {
        top.write("log", "");
        EXPECT_GT(interrupt(words, 7, signal).status, 128);
        const Outcome resumed = iosage(words);
        EXPECT_THAT(resumed.err, HasSubstr("which has 3 pairs"));
        const Node json = resumed.json();
        const auto order = draw_order(11, json.at("seed").integer(0, UINT32_MAX));
        for (std::size_t pair = 0; pair < 11; ++pair) {
            EXPECT_EQ(json.at("pairs").items().at(pair).at("first").text(), name_of(order[pair]));
        }
        EXPECT_EQ(log().size(), 7 + 2 * 8);
    }
}

TEST_F(Validate, ANamedJournalIsReplayedOnlyForTheSameExperiment) {
    give("a.sh", "echo x >>$LOG\n");
    const Words journal{"--journal", "../journal"};
    const Outcome first = validate("sh a.sh", "true", journal);
    EXPECT_EQ(validate("sh a.sh", "true", journal).out, first.out);
    EXPECT_EQ(log().size(), 6);
    give("a.sh", "echo y >>$LOG\n");
    const std::string before = read_file(top / "journal");
    EXPECT_THAT(validate("sh a.sh", "true", journal).err, HasSubstr("a.sh has changed"));
    EXPECT_EQ(read_file(top / "journal"), before);
    EXPECT_EQ(validate("sh a.sh", "true", {"--journal", "../journal", "--restart"}).status, 0);
    EXPECT_EQ(log().size(), 12);
}

TEST_F(Validate, AChangedInputStartsOverAndAChangedOutputDoesNot) {
    give("in", "1");
    give("out", "");
    const std::string command = "cp in out; echo x >>$LOG; [ $(wc -l <$LOG) != 4 ] || sleep 99";
    const Words words{"validate", "--baseline", command, "--candidate", command, "--warmup", "0", "--pairs", "5"};
    for (const bool changes_input : {false, true}) {
        top.write("log", "");
        EXPECT_GT(interrupt(words, 4, "INT").status, 128);
        give(changes_input ? "in" : "out", "22");
        EXPECT_EQ(iosage(words).status, 0);
        EXPECT_EQ(log().size(), changes_input ? 4 + 10 : 4 + 8);
    }
}

TEST_F(Validate, ACheckDoesNotPassOnTheBaselinesFiles) {
    const std::string baseline = "mkdir -p out; seq 99999 >out/1; seq 9 >out/2";
    EXPECT_THAT(reason(validate(baseline, "true", {"--check-same", "cat out/*"})), HasSubstr("wrote none"));
    EXPECT_THAT(reason(validate(baseline, "true", {"--check", "test -s out/1"})), HasSubstr("wrote none"));
    EXPECT_THAT(reason(validate(baseline, "seq 9 >out/2", {"--check", "true", "--check-output", "out"})),
                HasSubstr("out/1 is missing"));
    EXPECT_THAT(validate(baseline, "touch out/*", {"--check-output", "out"}).json().at("warnings").texts(),
                Contains(HasSubstr("different amounts")));
    EXPECT_THAT(validate(baseline, "true", {"--check-same", "missing | cat"}).err, HasSubstr("printed nothing"));
    EXPECT_EQ(validate("echo 1 >a", "echo 1 >b", {"--check", "cmp a b"}).status, 0);
}

class ValidatePatch : public Measuring {
protected:
    [[nodiscard]] Outcome with_patch(const std::string& patch, Words more = {}) {
        more.insert(more.begin(), {"validate", "--patch", top.write("fix.patch", patch), "--pairs", "5"});
        more.insert(more.end(), {"--", "sh", "job.sh"});
        return iosage(more);
    }
    const std::string shorter = "--- a/pause\n+++ b/pause\n@@ -1 +1 @@\n-0.3\n+0\n";
};

TEST_F(ValidatePatch, EachRunHasAFreshCopy) {
    give("pause", "0.3\n");
    give("result", "old\n");
    give("job.sh",
         "cd " + job + "\nsleep $(cat pause); echo new >>../job/result; mkdir made && chmod 500 made && rm job.sh\n");
    std::filesystem::create_symlink(job + "/result", job + "/link");
    const auto before = job_files();
    const Outcome outcome = with_patch(shorter, {"--check-output", "result", "--cleanup", "echo more >>link"});
    EXPECT_EQ(verdict(outcome), "faster") << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("outside")));
    EXPECT_EQ(job_files(), before);
    EXPECT_FALSE(has_copy());
}

TEST_F(ValidatePatch, TakesPatchesAsPeopleSaveThem) {
    give("pause", "0.3\n");
    give("job.sh", "cat pause >>$LOG\n");
    for (const std::string& patch : {"\xEF\xBB\xBF" + shorter, replace_all(shorter, "\n", "\r\n"),
                                     replace_all(replace_all(shorter, "a/", ""), "b/", ""), "A mail.\n\n" + shorter}) {
        top.write("log", "");
        EXPECT_EQ(
            with_patch(patch, {"--pairs", "1", "--warmup", "0", "--disposable", top / "log", "--ignore-output", "log"})
                .status,
            0);
        EXPECT_THAT(log(), UnorderedElementsAre("0.3", "0"));
    }
    EXPECT_THAT(with_patch(replace_all(shorter, "-0.3", "-7")).err, HasSubstr("does not apply"));
    EXPECT_THAT(with_patch("").err, HasSubstr("changes nothing"));
    top.write("pause", "0.3\n");
    EXPECT_EQ(with_patch(replace_all(shorter, "/pause", "/../pause")).status, 1);
    EXPECT_EQ(read_file(top / "pause"), "0.3\n");
}

TEST_F(ValidatePatch, ExcludesAndLinks) {
    give("pause", "0.3\n");
    give("old/big", "x");
    give("input/mesh", "y");
    give("job.sh", "set -e; test ! -e old; test -L input; cp input/mesh ../elsewhere\n");
    const Outcome outcome = with_patch(shorter, {"--exclude", "old/", "--link", "input"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_FALSE(std::filesystem::exists(top / "elsewhere"));
    EXPECT_EQ(read_file(job + "/input/mesh"), "y");
}

TEST_F(ValidatePatch, NoticesChangesToTheRealFolder) {
    give("pause", "0.3\n");
    give("old", "x");
    const Words consent{"--disposable", "."};
    give("job.sh", "name=job; rm -f ../$name/old\n");
    EXPECT_THAT(with_patch(shorter, consent).err, HasSubstr("old changed in the job's real folder"));
    give("job.sh", "name=job; echo 0.3 >../$name/pause\n");
    EXPECT_THAT(with_patch(shorter, consent).err, HasSubstr("would not be of the same job"));
    EXPECT_EQ(with_patch(shorter, {"-o", "pause"}).status, 2);
}

TEST_F(Validate, RefusesWrongUsageBeforeAnyRun) {
    give("a.sh", "");
    for (const Words& more : {Words{"--pairs", "0"},
                              {"--timeout", "soon"},
                              {"--patch", "p"},
                              {"--class", "D"},
                              {"--plot", "a.png"},
                              {"--link", "x"},
                              {"--disposable", "x"},
                              {"--fail-on", "x"},
                              {"-o", "a.sh"},
                              {"-o", "out", "--check-output", "out"}}) {
        EXPECT_EQ(validate("echo x >>$LOG; sh a.sh", "true", more).status, 2) << more[0];
    }
    EXPECT_EQ(validate("echo x >>$LOG", "true", {"-o", "missing/report"}).status, 1);
    EXPECT_THAT(log(), IsEmpty());
}

} // namespace
} // namespace iosage::testing::validate_test
