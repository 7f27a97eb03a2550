#include "base/environment.h"
#include "tune/measuring.h"

namespace iosage::testing::slurm_test {
namespace {

/// Stand-ins, for which a job's last argument is the seconds that it is said to have run.
class SlurmStandIn : public Measuring {
protected:
    void SetUp() override {
        Measuring::SetUp();
        install("sbatch", R"(echo "Submitted batch job $2"; [ "$1" = --wait ] && state=COMPLETED || state=PENDING
                             echo "$state|$2:00" >"$HOME.$2")");
        install("squeue", R"(cat "$HOME.$5")");
        install("scancel", R"(echo "cancelled $1" >>$LOG)");
        environment = {"PATH=" + top / "bin:" + environment_variable("PATH").value_or("")};
    }
    void install(const std::string& name, const std::string& script) {
        std::filesystem::permissions(top.write("bin/" + name, "#!/bin/sh\n" + script + '\n'),
                                     std::filesystem::perms::owner_all);
    }
};

TEST_F(SlurmStandIn, TimesAreTheSchedulers) {
    const Node json = validate("sbatch --wait 30", "sleep 0.05; sbatch --wait 20").json();
    EXPECT_EQ(json.at("speedup").number(), 1.5);
    EXPECT_EQ(json.at("baseline").at("median_seconds").number(), 1800);
    EXPECT_EQ(json.at("timed_by").text(), "slurm");
    EXPECT_THAT(log(), IsEmpty());
}

TEST_F(SlurmStandIn, AccountsAnswerForAForgottenJob) {
    install("squeue", "exit 1");
    EXPECT_THAT(validate("sbatch --wait 30", "true").err, HasSubstr("neither squeue nor sacct"));
    install("sacct", R"(echo "COMPLETED|1-00:00:$7"; echo "COMPLETED|00:00:01")");
    give("submit.sh", "sbatch --wait 30\n");
    EXPECT_EQ(validate("sh submit.sh", "sh submit.sh").json().at("baseline").at("median_seconds").number(), 86'430);
}

TEST_F(SlurmStandIn, AJobThatIsNotAwaitedIsCancelled) {
    give("old.log", "Submitted batch job 7\n");
    EXPECT_EQ(validate("cat old.log", "true").status, 0);
    EXPECT_THAT(validate("sbatch --now 30", "true").err, HasSubstr("use sbatch --wait"));
    EXPECT_THAT(log(), ElementsAre("cancelled", "30"));
}

TEST_F(SlurmStandIn, AJobOnAnotherClusterIsAskedAboutAndCancelledThere) {
    install("squeue",
            R"(echo "CLUSTER: other"; [ "$6" = --clusters=other ] && echo "PENDING|0:00" || echo "COMPLETED|9:00")");
    install("scancel", R"(echo "$@" >>$LOG)");
    for (const char* announcement : {"Submitted batch job 7 on cluster other", "7;other"}) {
        top.write("log", "");
        install("sbatch", "echo '" + std::string(announcement) + "'");
        EXPECT_THAT(validate("sbatch -M other a", "true").err,
                    HasSubstr("job 7 on other: the command submitted it and did not wait"));
        EXPECT_THAT(log(), ElementsAre("7", "--clusters=other"));
    }
}

TEST_F(SlurmStandIn, OnlyAFinalStateIsTakenForFinished) {
    for (const std::string state : {"REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT", "STOPPED",
                                    "SIGNALING", "EXPEDITING", "YET_UNKNOWN"}) {
        top.write("log", "");
        install("squeue", "echo '" + state + "|1:00'");
        EXPECT_EQ(validate("sbatch --wait 30", "true").status, 1) << state;
        EXPECT_THAT(log(), ElementsAre("cancelled", "30")) << state;
    }
    install("squeue", "echo 'CANCELLED by 1000|1:00'");
    EXPECT_EQ(validate("sbatch --wait 30", "true").status, 0);
}

class RealSlurm : public Measuring {
protected:
    void SetUp() override {
        if (!environment_variable("IOSAGE_TEST_SLURM")) {
            GTEST_SKIP() << "run it under scripts/local-slurm";
        }
        Measuring::SetUp();
        environment = {"SLURM_CONF=" + environment_variable("SLURM_CONF").value_or("")};
    }
    [[nodiscard]] std::string unfinished_jobs() const {
        return run_command({"squeue", "--noheader", "--states=PD,R"}, invocation()).out;
    }
};

TEST_F(RealSlurm, TheQueueIsNotCountedNorTimedOut) {
    const Outcome outcome =
        validate("sbatch --wait --wrap 'sleep 5'",
                 "sbatch --wait --parsable --begin=now+10 --wrap 'head -c 9000 /dev/zero >a; sleep 1'",
                 {"--pairs", "1", "--timeout", "9"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GT(outcome.json().at("speedup").number(), 1);
    EXPECT_EQ(outcome.json().at("candidate").at("bytes_written").number(), 9000);
}

TEST_F(RealSlurm, ATimeOutOrAnInterruptionCancelsTheJob) {
    EXPECT_THAT(reason(validate("true", "sbatch --wait --wrap 'sleep 99'", {"--timeout", "2"})), HasSubstr("time-out"));
    EXPECT_EQ(unfinished_jobs(), "");
    const Words words{"validate", "--baseline", "sbatch --wait --wrap 'echo >>$LOG; sleep 99'", "--candidate", "true"};
    EXPECT_GT(interrupt(words, 1, "INT").status, 128);
    EXPECT_EQ(unfinished_jobs(), "");
}

TEST_F(RealSlurm, SrunInsideAnAllocation) {
    const Outcome outcome =
        run_command({"salloc", "-n2", program_path(), "validate", "-f", "json", "--pairs", "5", "--baseline",
                     "srun sleep 1", "--candidate", "srun sh -c 'head -c 9000 /dev/zero >a.$SLURM_PROCID'"},
                    invocation());
    EXPECT_EQ(verdict(outcome), "faster") << outcome.err;
    EXPECT_EQ(outcome.json().at("candidate").at("bytes_written").number(), 18'000);
}

} // namespace
} // namespace iosage::testing::slurm_test
