#include "base/environment.h"
#include "guard/guarding.h"

namespace iosage::testing::launchers_test {
namespace {

constexpr const char* refusal = "needs to change what exists outside the copy of its folder: ";

/// ssh hands its command to a daemon that is no child of the job's and has none of its variables.
class OtherNode : public Guarding {
protected:
    void SetUp() override {
        Guarding::SetUp();
        top.write("out/old", "precious");
        environment.push_back("PATH=" + tools.path() + ':' + environment_variable("PATH").value_or(""));
        install("ssh", R"(while [ "$1" != node2 ]; do shift; done; shift; [ "$1" != -x ] || shift
                          printf %s "$*" >$TOOLS/request; exit $(cat $TOOLS/reply))");
        install("daemon", R"(eval "$ON_NODE"; while line=$(cat $TOOLS/request) && [ "$line" ]; do
                               env -i PATH="$PATH" OUT=$OUT SHELL=/bin/sh sh -c "$line" >/dev/null; echo $? >$TOOLS/reply
                             done)");
        prefix = {"sh", "-c",
                  R"(cd $TOOLS; rm -f request reply; mkfifo request reply; timeout 100 $ENTER ./daemon & cd $JOB
                                 "$@"; status=$?; : >$TOOLS/request; wait; exit $status)",
                  "sh"};
    }
};

TEST_F(OtherNode, IsGuardedThroughSsh) {
    for (const char* script :
         {"ssh node2 'echo >$OUT/old'", "ssh -p 22 -o BatchMode=yes node2 -x rm '$OUT/old'; true"}) {
        EXPECT_THAT(run_harmlessly(script).err, HasSubstr(refusal + out + "/old")) << script;
    }
    const Outcome outcome = run_harmlessly(
        R"(set -e; echo 1 >$OUT/first; ssh node2 'echo "it'\''s" >>$OUT/first; mkdir $OUT/new'; grep "it's" $OUT/first; echo >$OUT/new/a)");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(OtherNode, ItsOwnDiskIsClearedBetweenRunsAndNotTakenForOurs) {
    if (run_command({"unshare", "-mu", "true"}).status != 0) {
        GTEST_SKIP() << "it takes root to make a node";
    }
    top.write("out/local/same-name", "precious");
    environment.insert(
        environment.end(),
        {"ENTER=unshare -mu",
         "ON_NODE=hostname node2; mount -t tmpfs -o size=4m none /dev/shm; mount -t tmpfs -o size=4m none $OUT/local"});
    const Outcome outcome =
        run_harmlessly("set -e; echo 1 >$OUT/shared; ssh node2 'set -e; echo 2 >>$OUT/shared; mkdir $OUT/local/d; echo "
                       ">$OUT/local/same-name'\n"
                       "ssh node2 'echo >>$OUT/local/same-name; echo >$OUT/theirs'; echo >>$OUT/theirs");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("leaves files on node2's own disk"));
}

TEST_F(OtherNode, WhatTheGuardCannotFollowNeedsConsent) {
    install("qsub", "echo >$OUT/old");
    for (const auto& [script, program] : {std::pair("qsub job.pbs; true", "qsub"), {"ssh -s node2 sftp", "ssh"}}) {
        EXPECT_THAT(run_harmlessly(script).err, HasSubstr(fmt::format("--unguarded {}", program)));
    }
    install("qsub", "true");
    EXPECT_EQ(run_harmlessly("qsub job.pbs", {"--unguarded", "qsub"}).status, 0);
}

TEST_F(OtherNode, SrunsCommandIsFoundAmongItsOptions) {
    install(
        "srun",
        R"(for word; do case $word in */iosage-guard) printf '@';; node | *iosage-guard-*) ;; *) printf '%s ' "$word";; esac; done; exit 1)");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"-n 4 ./sim -n 2", "-n 4 @./sim -n 2"},
        {"-lun4 --exclusive env ./sim", "-lun4 --exclusive @env ./sim"},
        {"--ntasks 4 -J test --partition sh --mem=1G true", "--ntasks 4 -J test --partition sh --mem=1G @true"},
        {"--of-a-plug-in /only/on/nodes true", "--of-a-plug-in @/only/on/nodes true"},
        {"-K1 -n1 ./a : -n2 -- ./b", "-K1 -n1 @./a : -n2 -- @./b"},
    };
    for (const auto& [given, expected] : cases) {
        EXPECT_THAT(run_job("srun " + given).err, HasSubstr(expected));
    }
    EXPECT_THAT(run_job("srun --multi-prog tasks.conf").err, HasSubstr("--unguarded srun"));
}

TEST_F(OtherNode, ALogOnANodesOwnDiskNeedsTheJobsId) {
    install("srun", "true");
    for (const char* log : {"/dev/shm/task.%t", "/only/on/nodes/task.%t"}) {
        EXPECT_THAT(run_harmlessly(fmt::format("srun -o {} true", log)).err, HasSubstr(refusal)) << log;
    }
    for (const char* log : {"/dev/shm/task.%j.%t", "$OUT/task.%t", "task.%t"}) {
        EXPECT_EQ(run_harmlessly(fmt::format("srun -o {} true", log)).status, 0) << log;
    }
}

class RealSlurmGuard : public Guarding {
protected:
    void SetUp() override {
        if (!environment_variable("IOSAGE_TEST_SLURM")) {
            GTEST_SKIP() << "run it under scripts/local-slurm";
        }
        Guarding::SetUp();
        environment.push_back("SLURM_CONF=" + environment_variable("SLURM_CONF").value_or(""));
        top.write("out/old", "precious");
    }
    const Words once{"--warmup", "0"};
};

TEST_F(RealSlurmGuard, Srun) {
    build("changes.c", "changes", {"-static", "-DIS_STATIC"});
    top.write("out/open", "precious");
    top.write("out/task0.log", "precious");
    for (const char* script : {"srun --export=NONE /bin/rm $OUT/old", "srun $TOOLS/changes old $OUT",
                               "srun -o $OUT/old true", "srun -o $OUT/task%t.log true"}) {
        EXPECT_THAT(run_harmlessly(script).err, HasSubstr(refusal)) << script;
    }
    const Outcome outcome = run_harmlessly(
        "set -e; mkdir $OUT/run; srun -n2 -o $OUT/new%2t.log sh -c 'echo 1 >>$OUT/run/shared'; rm $OUT/run/shared");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(RealSlurmGuard, Sbatch) {
    give("a.slurm",
         fmt::format("#!/bin/bash -e\n#SBATCH --export=NONE\n#SBATCH -o {0}/%x-%j.log\n\nsleep 1; echo $1 >{0}/$1\n",
                     out));
    const Outcome outcome = run_harmlessly("sbatch --wait a.slurm new", once);
    EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
    for (const char* script :
         {"sbatch --wait a.slurm old", "sbatch -W --wrap 'rm $OUT/old'", "sbatch -W -o $OUT/old a.slurm new",
          "printf '#!/bin/sh\\nsrun rm $OUT/old' | sbatch -W"}) {
        EXPECT_THAT(run_harmlessly(script).err, HasSubstr(refusal + out + "/old")) << script;
    }
}

TEST_F(RealSlurmGuard, Sbcast) {
    EXPECT_THAT(run_harmlessly("salloc -Q sbcast --force note $OUT/old").err, HasSubstr(refusal));
    const Outcome outcome = run_harmlessly("salloc -Q sbcast job.sh $OUT/new", once);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

} // namespace
} // namespace iosage::testing::launchers_test
