#include <fmt/format.h>

#include "common/chat_server.h"
#include "tune/measuring.h"

namespace iosage::testing::tune_test {
namespace {

/// A job of small writes, with remedies of the site's own whose effects it sets by sleeping.
class Tune : public Measuring {
protected:
    void SetUp() override {
        Measuring::SetUp();
        top.write("log", "");
        give("job.sh", "#!/bin/sh\nexport LEVEL=0\n./work\n");
    }
    /// `effects` are lines of shell that see the remedies' variables.
    void work(const std::string& effects) {
        // Only the traced run needs many writes; in the others they would add noise.
        give("work", "#!/bin/sh\necho x$GOOD$BETTER$RISKY >>$LOG\n[ -z \"$IOSAGE_TRACE\" ] || COUNT=200000\n" +
                         effects + "\nexec dd if=/dev/zero of=out bs=${BLOCK:-100} count=${COUNT:-100} 2>/dev/null\n");
        std::filesystem::permissions(job + "/work", std::filesystem::perms::owner_all);
    }
    void remedy(const std::string& variable, const std::string& more = "class = 'A'") {
        site += fmt::format("[[remedy]]\nid = '{0}'\nfindings = ['access_granularity']\nsummary = '{0}'\n{1}\n"
                            "only_eases = true\nchange = [{{ variable = '{0}', value = '1' }}]\n",
                            variable, more);
    }
    Words tune_words(Words more) {
        more.insert(more.begin(),
                    {"tune", "--job-files", "job.sh", "--pairs", "5", "--site", top.write("site.toml", site),
                     "--disposable", top / "log", "--ignore-output", "log"});
        more.insert(more.end(), {"--", "sh", "job.sh"});
        return more;
    }
    Outcome tune(Words more = {}) { return iosage(tune_words(std::move(more))); }

    static Words attempts(const Outcome& outcome) {
        Words found;
        const Node json = outcome.json();
        for (const Node& attempt : json.at("attempts").items()) {
            if (const Node& change = attempt.at("recommendation"); !change.at("edits").items().empty()) {
                found.push_back(change.at("summary").text() + ' ' + attempt.at("outcome").text());
            }
        }
        return found;
    }

    std::string site;
    const std::string good = "[ \"$GOOD\" ] || sleep 0.3";
};

TEST_F(Tune, KeepsWhatHelpsAndNothingElse) {
    work(good + "\n[ \"$BETTER\" ] || sleep 0.3\n[ -z \"$SLOW\" ] || sleep 0.3\n[ -z \"$CHEAT\" ] || COUNT=1");
    for (const char* variable : {"CHEAT", "GOOD", "SLOW", "BETTER"}) {
        remedy(variable);
    }
    const auto before = job_files();
    const Outcome outcome = tune({"--patch", "../fix.patch"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(attempts(outcome), ElementsAre("CHEAT discarded", "GOOD kept", "SLOW discarded", "BETTER kept"));
    EXPECT_EQ(verdict(outcome), "faster");
    EXPECT_EQ(outcome.json().at("confirmation").at("pairs").items().size(), 5);
    EXPECT_EQ(outcome.json().at("runs").number(), log().size());
    EXPECT_EQ(job_files(), before);
    EXPECT_FALSE(has_copy());
    ASSERT_EQ(run_command({"patch", "-p1", "-i", "../fix.patch"}, invocation()).status, 0);
    EXPECT_EQ(job_files()["job.sh"], "#!/bin/sh\nexport LEVEL=0\nexport GOOD=1\nexport BETTER=1\n./work\n");
}

TEST_F(Tune, ApplyKeepsBackupsAndPermissions) {
    work(good);
    remedy("GOOD");
    give("job.sh.orig", "an older backup");
    std::filesystem::permissions(job + "/job.sh", std::filesystem::perms::owner_all);
    auto expected = job_files();
    expected["job.sh.2.orig"] = expected["job.sh"];
    expected["job.sh"] = replace_all(expected["job.sh"], "./work", "export GOOD=1\n./work");
    EXPECT_TRUE(tune({"--apply"}).json().at("applied").flag());
    EXPECT_EQ(job_files(), expected);
    for (const char* name : {"/job.sh", "/job.sh.2.orig"}) {
        EXPECT_EQ(std::filesystem::status(job + name).permissions(), std::filesystem::perms::owner_all);
    }
}

TEST_F(Tune, ApplySparesAFileThatWasEditedMeanwhile) {
    work(good + "\nname=job; [ $(wc -l <$LOG) != 14 ] || echo '# mine' >>../$name/job.sh");
    remedy("GOOD");
    const Outcome outcome = tune({"--apply", "--disposable", "job.sh", "--ignore-output", "job.sh"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("was changed while"));
    EXPECT_THAT(job_files()["job.sh"], AllOf(HasSubstr("# mine"), Not(HasSubstr("GOOD"))));
    EXPECT_THAT(read_file(outcome.json().at("patch_file").text()), HasSubstr("+export GOOD=1"));
}

TEST_F(Tune, AGainThatFreshPairsDenyIsDropped) {
    work("if [ $(wc -l <$LOG) -le 4 ]; then " + good + "; else [ -z \"$GOOD\" ] || sleep 0.3; fi");
    remedy("GOOD");
    const auto before = job_files();
    const Outcome outcome = tune({"--apply"});
    EXPECT_EQ(outcome.json().at("confirmation").at("verdict").text(), "slower");
    EXPECT_EQ(verdict(outcome), "no_change");
    EXPECT_EQ(outcome.json().at("patch").text(), "");
    EXPECT_EQ(job_files(), before);
}

TEST_F(Tune, NothingRiskyRunsWithoutConsent) {
    work("[ \"$RISKY\" ] || sleep 0.3");
    const std::vector<std::pair<std::string, Words>> cases{
        {"class = 'B'\neffect = 'e'", {"--allow", "B"}},
        {"class = 'C'\neffect = 'e'", {"--allow", "B,hazard", "--check", "true"}},
        {"class = 'A'\nhazard = 'h'", {"--allow", "B,C,model"}},
    };
    for (const auto& [kind, options] : cases) {
        site.clear();
        remedy("RISKY", kind);
        EXPECT_THAT(attempts(tune(options)), ElementsAre("RISKY not_tried"));
    }
    EXPECT_THAT(log(), ElementsAre("x", "x", "x"));
    site.clear();
    remedy("RISKY", cases[1].first);
    EXPECT_TRUE(tune({"--allow", "C"}).json().at("confirmation").at("unequal_work").flag());
}

TEST_F(Tune, AModelsEditNeedsConsentToo) {
    give("job.sh", "export GFORTRAN_FORMATTED_BUFFER_SIZE=8192\n./work\n");
    work("[ $GFORTRAN_FORMATTED_BUFFER_SIZE != 8192 ] || sleep 0.3");
    ChatServer server;
    server.then(openai_reply(R"({"recommendations": [{"pattern": "access_granularity", "summary": "Raise it.",
        "reason": "The writes are small.", "class": "A", "hazard": "", "edits": [{"file": "job.sh", "key": "GFORTRAN_FORMATTED_BUFFER_SIZE",
        "old_text": "export GFORTRAN_FORMATTED_BUFFER_SIZE=8192",
        "new_text": "export GFORTRAN_FORMATTED_BUFFER_SIZE=1048576"}]}]})"));
    Words options{"--llm", "--llm-provider", "vllm", "--llm-model", "m", "--llm-url", server.url()};
    EXPECT_THAT(attempts(tune(options)), ElementsAre("Raise it. not_tried"));
    options.insert(options.end(), {"--allow", "model,C"});
    EXPECT_THAT(attempts(tune(options)), ElementsAre("Raise it. kept"));
}

TEST_F(Tune, NeedsNoJobFilesAndProvesAClearGainInFourteenRuns) {
    remedy("GOOD");
    give("job.sh", "#!/bin/sh\necho x >>$LOG\nCOUNT=100\n[ -z \"$IOSAGE_TRACE\" ] || COUNT=200000\n"
                   "dd if=/dev/zero of=out bs=100 count=$COUNT 2>/dev/null\n" +
                       good + '\n');
    const Outcome outcome = iosage({"tune", "--site", top.write("site.toml", site), "--disposable", top / "log",
                                    "--ignore-output", "log", "--", "sh", "job.sh"});
    EXPECT_EQ(verdict(outcome), "faster") << outcome.err;
    EXPECT_EQ(log().size(), 14);
}

TEST_F(Tune, AChangeThatPromisesTheSameResultsIsHeldToThatWhateverItsClass) {
    work(good + "\n[ -z \"$GOOD\" ] || COUNT=50");
    for (const char* kind : {"class = 'B'", "class = 'C'"}) {
        site.clear();
        remedy("GOOD", std::string(kind) + "\nsame_results = true");
        EXPECT_THAT(attempts(tune({"--allow", "B,C"})), ElementsAre("GOOD discarded"));
    }
}

TEST_F(Tune, SearchesOtherValuesWhileTheGainFallsShortOfTheForecast) {
    work(R"([ -n "$IOSAGE_TRACE" ] || case $N in 8) ;; 2 | 4) sleep 0.6;; *) sleep 0.3;; esac)");
    site = "[[remedy]]\nid = 'n'\nfindings = ['access_granularity']\nsummary = '{workers}'\nclass = 'A'\n"
           "search = { fact = 'workers', factors = [0.5, 2] }\nchange = [{ variable = 'N', value = '{workers}', enough "
           "= '>= 1' }]\n";
    const Outcome outcome = tune();
    EXPECT_THAT(attempts(outcome), ElementsAre("4 discarded", "2 discarded", "8 kept"));
    EXPECT_THAT(outcome.json().at("patch").text(), HasSubstr("+export N=8\n"));
}

TEST_F(Tune, AModelHearsOnceWhyItsEditOfTheSourceFailed) {
    give("job.sh", "python3 -I -S save.py\n");
    give("save.py",
         "import os, time\nsize = 1\ntime.sleep(0.3 / size)\nout = os.open('out', os.O_CREAT | os.O_WRONLY)\n"
         "for i in range(0, 300000, size):\n    os.write(out, bytes(size))\n");
    const auto reply = [](const std::string& code) {
        return openai_reply(fmt::format(
            R"({{"recommendations": [{{"pattern": "access_granularity", "summary": "Set {0}.", "reason": "Small writes.",
            "class": "C", "hazard": "", "edits": [{{"file": "save.py", "key": "", "old_text": "size = 1", "new_text": "size = {0}"}}]}}]}})",
            code));
    };
    ChatServer server;
    server.then(reply("large")).then(reply("1000"));
    const Outcome outcome = iosage({"tune", "--allow", "model,C", "--llm", "--llm-provider", "vllm", "--llm-model", "m",
                                    "--llm-url", server.url(), "--", "sh", "job.sh"});
    EXPECT_THAT(attempts(outcome), ElementsAre("Set large. discarded", "Set 1000. kept")) << outcome.err;
    EXPECT_THAT(outcome.json().at("patch").text(), HasSubstr("+size = 1000\n"));
    EXPECT_THAT(server.requests().at(0).body,
                AllOf(HasSubstr("Where the I/O time goes"), HasSubstr("save.py:6: os.write(")));
    EXPECT_THAT(server.requests().at(1).body,
                AllOf(HasSubstr("exit status 1. It raised NameError."), Not(HasSubstr("Traceback"))));
}

TEST_F(Tune, AChangeThatHangsIsDiscarded) {
    work("[ -z \"$GOOD\" ] || sleep 99");
    remedy("GOOD");
    EXPECT_THAT(tune({"--timeout", "4"}).json().at("attempts").items().at(0).at("validation").at("reason").text(),
                HasSubstr("time-out"));
}

TEST_F(Tune, StaysWithinItsBudget) {
    work(good);
    remedy("GOOD");
    remedy("BETTER");
    EXPECT_THAT(attempts(tune({"--max-runs", "13"})), ElementsAre("GOOD not_tried", "BETTER not_tried"));
    EXPECT_TRUE(tune({"--max-time", "4"}).json().at("out_of_budget").flag());
    EXPECT_EQ(log().size(), 2);
    EXPECT_EQ(verdict(tune({"--max-runs", "14"})), "faster");
    EXPECT_EQ(log().size(), 2 + 14);
}

TEST_F(Tune, LeavesAHealthyJobAlone) {
    work("BLOCK=4M COUNT=8");
    remedy("GOOD");
    const Outcome outcome = tune({"--apply"});
    EXPECT_THAT(attempts(outcome), IsEmpty());
    EXPECT_EQ(log().size(), 1);
}

TEST_F(Tune, AChangeThatAltersTheResultsIsNeverApplied) {
    work(good + "\n[ -z \"$GOOD\" ] || COUNT=50");
    remedy("GOOD");
    const auto before = job_files();
    const Outcome outcome = tune({"--apply"});
    EXPECT_THAT(attempts(outcome), ElementsAre("GOOD discarded"));
    EXPECT_THAT(outcome.json().at("attempts").items().at(0).at("validation").at("reason").text(),
                HasSubstr("out has 5,000 bytes, not 10,000"));
    EXPECT_EQ(job_files(), before);
}

TEST_F(Tune, AKeptChangeOfClassCExcusesNoLaterOne) {
    work(good + "\n[ \"$BETTER\" ] || sleep 0.3\n[ -z \"$GOOD\" ] || BLOCK=50\n[ -z \"$BETTER\" ] || COUNT=1");
    remedy("GOOD", "class = 'C'\neffect = 'e'");
    remedy("BETTER");
    const Outcome outcome = tune({"--allow", "C"});
    EXPECT_THAT(attempts(outcome), ElementsAre("GOOD kept", "BETTER discarded"));
    EXPECT_THAT(outcome.json().at("warnings").texts(), Contains(HasSubstr("out has 5,000 bytes, not 10,000")));
}

TEST_F(Tune, EveryWarningOfATrialReachesTheReport) {
    work(good + "\n[ -z \"$GOOD\" ] || COUNT=50");
    remedy("GOOD");
    const Outcome outcome = run_iosage(tune_words({"--check", "true", "--warmup", "1"}), invocation());
    EXPECT_THAT(outcome.out, HasSubstr("Note: in the confirmation, the two write different amounts"));
}

TEST_F(Tune, ItsCommandAndWhatTheJobPrintsKeepNoSecret) {
    work("[ -z \"$GOOD\" ] || { echo failed with --password=hunter2Xq9Z; exit 1; }");
    remedy("GOOD");
    Words words = tune_words({"--journal", "../journal", "--check", "true --api-key hunter2Xq9Z"});
    words.emplace_back("--token=hunter2Xq9Z");
    const Outcome outcome = iosage(words);
    EXPECT_THAT(outcome.out + outcome.err + read_file(top / "journal"),
                AllOf(HasSubstr("failed with"), Not(HasSubstr("hunter2"))));
    EXPECT_EQ(std::filesystem::status(top / "journal").permissions() & std::filesystem::perms::others_all,
              std::filesystem::perms::none);
}

TEST_F(Tune, InterruptedAnywhereItLeavesTheFilesWholeAndResumes) {
    work(good);
    remedy("GOOD");
    const auto before = job_files();
    for (const auto& [runs, signal] : {std::pair(1, "INT"), {3, "KILL"}, {8, "HUP"}, {13, "KILL"}, {16, "TERM"}}) {
        EXPECT_GT(interrupt(tune_words({"--apply"}), runs, signal).status, 128);
        EXPECT_EQ(job_files(), before);
    }
    EXPECT_FALSE(has_copy());
    const Outcome outcome = tune();
    EXPECT_EQ(verdict(outcome), "faster") << outcome.err;
    EXPECT_LT(outcome.json().at("runs").number(), 14);
}

TEST_F(Tune, LeavesFiosResultItsSize) {
    give("job.sh", "fio --output=fio.out a.fio\n");
    give("a.fio", "[a]\nrw=write\nfilename=out\nsize=2000k\nbs=16\nfallocate=none\nbuffer_pattern=0xab\n");
    ASSERT_EQ(tune({"--job-files", "a.fio", "--apply"}).status, 0);
    ASSERT_EQ(run_command({"sh", "job.sh"}, invocation()).status, 0);
    EXPECT_EQ(std::filesystem::file_size(job + "/out"), 2'048'000);
}

TEST_F(Tune, FindsFiosBlockSizeUnaided) {
    give("job.sh", "fio --output=fio.out a.fio\n");
    give("a.fio", "[a]\nrw=write\nfilename=out\nsize=16m\nbs=32\nbuffer_pattern=0x10203040\n");
    const Outcome outcome = tune({"--job-files", "a.fio"});
    EXPECT_THAT(outcome.json().at("patch").text(), HasSubstr("-bs=32\n+bs=1m\n")) << outcome.err;
}

} // namespace
} // namespace iosage::testing::tune_test
