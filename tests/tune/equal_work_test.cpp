#include "guard/guarding.h"

namespace iosage::testing::equal_work_test {
namespace {

/// No check is named. The script sees $NEW in the candidate alone.
class EqualWork : public Guarding {
protected:
    Outcome compare(const std::string& script, Words more = {}) {
        more.insert(more.end(), {"--pairs", "5"});
        return run_job("grep -q a note || NEW=1\n" + script, std::move(more));
    }
    void expect_fault(const std::string& script, const std::string& cause, const Words& more = {}) {
        const Outcome outcome = compare(script, more);
        ASSERT_EQ(verdict(outcome), "invalid") << script;
        EXPECT_THAT(reason(outcome), HasSubstr(cause)) << script;
    }
    void expect_valid(const std::string& script, const Words& more = {}) {
        const Outcome outcome = compare(script, more);
        EXPECT_EQ(outcome.status, 0) << script << outcome.err << outcome.out;
    }
};

TEST_F(EqualWork, WhatRepeatsMustBeTheSame) {
    top.write("out/mine", "");
    expect_fault("echo 1 >a; echo x${NEW:-0} >b", "b has other bytes. If that does not matter, add: --ignore-output b");
    expect_fault("seq 1${NEW:-00} >$OUT/a", out + "/a has 24 bytes, not 292");
    expect_fault("[ $NEW ] || echo 1 >a", "a is not written");
    expect_fault("mkdir d; echo ${NEW:-0} >d/a; mv d $OUT", "d/a has other bytes");
    expect_fault("echo ${NEW:-0} >$OUT/mine", "mine has other bytes", {"--disposable", out});
    expect_fault("mkdir $OUT/.cache; echo ${NEW:-0} >$OUT/.cache/a", ".cache/a has other bytes");
    expect_fault("echo sum 4$NEW", "the standard output has 7 bytes, not 6");
    expect_fault("echo sum ${NEW:-0}; seq 30000", "the standard output has other bytes");
    expect_fault("echo 1 >a; echo ${NEW:-0} >b", "b has other bytes", {"--check-output", "a", "--warmup", "0"});
    expect_fault("echo ${NEW:-0} >result.$$", "names change from run to run");
}

TEST_F(EqualWork, TheRestIsHeldToItsSize) {
    expect_fault("head -c 9000$NEW /dev/urandom >a", "a has 90,001 bytes, not 9,000");
    expect_fault("head -c 900${NEW:-2} /dev/urandom >a", "a has 9,001 bytes, not 9,002");
    expect_fault("(date +%N; seq ${NEW:-2}00) >a", "a has 302 bytes, not 702");
    expect_fault("head -c ${NEW:-2}0000 /dev/urandom >a.$$", "have 10,000 bytes, not 20,000");
    expect_fault("head -c ${NEW:-2}000000 /dev/zero >a; rm a",
                 "it writes 977 KiB to files that it removes again, not 1.9 MiB");
    expect_fault("[ $NEW ] || { head -c 1000000 /dev/zero >a.$$; rm a.$$; }", "it writes 0 B to files that it removes");
    expect_fault("date +%N; [ $NEW ] || seq 5000", "the standard output has 10 bytes");
}

TEST_F(EqualWork, AnInputIsNeverTheCandidatesToChange) {
    give("input", "data");
    expect_fault("[ -z $NEW ] || echo >input", "it writes to input, which the baseline leaves alone");
    expect_fault("[ -z $NEW ] || rm input", "it removes input", {"--class", "C"});
}

TEST_F(EqualWork, TimesNamesAndOrderDoNotCount) {
    const Outcome outcome = compare(
        "seq 999 >a; head -c 999 /dev/urandom >b; (seq 99; date +%N) >log.$$; echo 1; [ -z $NEW ] || echo >hints");
    EXPECT_THAT(outcome.json().at("checks").texts(),
                ElementsAre("exit status", "the bytes of a", StartsWith("the size of b and 1 other file"),
                            "the standard output"));
    expect_valid("date +%s >stamp; sleep 0.13", {"--warmup", "0"});
    expect_valid("echo run $$ took ${NEW:-1000} ms in all >timing.log");
    expect_valid("mkdir $OUT/$$; cp note $OUT/$$; cp note $OUT; echo 1 >$OUT/$$/a");
    expect_valid("echo \"int main(void) { return ${NEW:-0}; }\" | cc -xc -");
    expect_valid("cat $OUT/built >/dev/null", {"--setup", "cat note note >$OUT/built"});
    expect_valid("seq 2 | sort ${NEW:+-r}; echo $NEW >&2");
    expect_valid(
        "fio --name=a --numjobs=4 --rw=write --size=1m --bs=$([ $NEW ] && echo 1m || echo 512) --buffer_pattern=1");
    expect_valid("fio --name=a --rw=write --size=4m --bs=$([ $NEW ] && echo 1m || echo 512) --buffer_pattern=1 "
                 "--output=fio.out");
}

TEST_F(EqualWork, TheUserHasTheLastWord) {
    const std::string script = "echo 1 >a; mkdir logs; echo $NEW >logs/run.log; echo x$NEW";
    expect_valid(script, {"--ignore-output", "*.log", "--ignore-output", "-"});
    expect_valid(script, {"--ignore-output", "logs", "--ignore-output", "-"});
    for (const Words& more : {Words{"--check-same", "cat a"}, {"--class", "C"}}) {
        EXPECT_THAT(compare(script, more).json().at("warnings").texts(),
                    Contains(HasSubstr("logs/run.log has 2 bytes, not 1")));
    }
}

TEST_F(EqualWork, TimesFromAJournalDoNotStandInForTheComparison) {
    const Words journal{"--journal", tools / "journal"};
    tools.write("more", "");
    expect_valid("echo 1 >a; [ -z $NEW ] || cat $TOOLS/more >>a", journal);
    tools.write("more", "2");
    const Words again = validate_words({journal[0], journal[1], "--pairs", "5"});
    EXPECT_EQ(iosage_after_prefix(again).status, 0);
    tools.write("journal", replace_all(read_file(tools / "journal"), "\"compared\"", "\"unknown\""));
    EXPECT_THAT(reason(iosage_after_prefix(again)), HasSubstr("a has 3 bytes"));
}

} // namespace
} // namespace iosage::testing::equal_work_test
