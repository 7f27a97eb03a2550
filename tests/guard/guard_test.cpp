#include <csignal>

#include "guard/guarding.h"

namespace iosage::testing::guard_test {
namespace {

namespace fs = std::filesystem;

constexpr const char* refusal = "needs to change what exists outside the copy of its folder: ";

class KernelGuard : public Guarding {
protected:
    void SetUp() override {
        Guarding::SetUp();
        if (run_job("[ $(sed -n 's/^Seccomp_filters://p' /proc/self/status) -gt $(sed -n 's/^Seccomp_filters://p' "
                    "/proc/$PPID/status) ]")
                .status != 0) {
            GTEST_SKIP() << "this kernel gives the guard no help";
        }
    }
};

TEST_P(Guard, StopsEveryWayToChangeAFile) {
    const std::string list = run_command({build("changes.c", "changes"), "list"}).out;
    const std::vector<std::string_view> ways = split_words(list);
    for (const std::string_view way : ways) {
        top.write(fmt::format("out/{}", way), "precious");
    }
    const Outcome outcome = run_harmlessly("$TOOLS/changes old $OUT");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr(refusal), HasSubstr(" and 27 others"), HasSubstr("--disposable " + out + "/append")));

    // Each way does change its file once it may.
    const auto before = world();
    EXPECT_EQ(run_job("$TOOLS/changes old $OUT; exit 1", {"--disposable", out}).status, 1);
    auto after = world();
    for (const std::string_view way : ways) {
        const std::string path = fmt::format("{}/{}", out, way);
        EXPECT_NE(after[path], before.at(path)) << way;
    }
}

TEST_P(Guard, AllowsAllOfThatOnNewFilesAndClearsThem) {
    build("changes.c", "changes");
    top.write("out/old", "precious");
    const Outcome outcome = run_harmlessly("[ $(ls $OUT) = old ] && $TOOLS/changes new $OUT");
    EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
}

TEST_P(Guard, AnAppendThroughALinkedFolderIsStoppedUntilItIsDeclared) {
    top.write("out/results.csv", "the real result\n");
    fs::create_symlink(out, job + "/out");
    const std::string script = "echo a tuning run >>out/results.csv; true";
    const Outcome outcome = run_harmlessly(script);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr(refusal + out + "/results.csv"), HasSubstr("--disposable " + out + "/results.csv")));
    for (const char* pattern : {"out/results.csv", "../out/", "out/*.csv"}) {
        top.write("out/results.csv", "");
        EXPECT_EQ(run_job(script, {"--disposable", pattern}).status, 0) << pattern;
        EXPECT_THAT(read_file(out + "/results.csv"), StartsWith("a tuning run\na tuning run\n"));
    }
    EXPECT_THAT(run_harmlessly(script, {"--disposable", "out/results"}).err, HasSubstr(refusal));
    EXPECT_EQ(run_harmlessly(script, {"--disposable", ""}).status, 2);
}

TEST_P(Guard, AResultIsNotMovedOverTheRealOne) {
    top.write("out/final.dat", "the real result");
    give("job.sh", "echo 1 >tracks.dat\nmv tracks.dat ../out/final.dat\n");
    const auto before = world();
    const Outcome outcome = iosage_after_prefix({"tune", "--job-files", ".", "--", "sh", "job.sh"});
    EXPECT_THAT(outcome.err, HasSubstr(refusal + out + "/final.dat"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(world(), before);
}

TEST_P(Guard, TheRealFolderIsReachedByNoPath) {
    give("results/step_900.h5", "precious");
    const std::string clearing = "\nrm -rf results; mkdir results; echo 1 >results/step_1.h5";
    environment.push_back("TOP=" + top.path());
    for (const char* redirected : {"cd $TOP/job", "cd \"${TOP}\"/job/", "cd $JOB", "cd $OUT/../job"}) {
        EXPECT_EQ(run_harmlessly(redirected + clearing).status, 0) << redirected;
    }
    tools.write("settings.sh", "cd " + job + '\n');
    for (const char* stopped : {". $TOOLS/settings.sh", "name=job; cd $TOP/$name"}) {
        EXPECT_THAT(run_harmlessly(stopped + clearing).err, HasSubstr(refusal + job + "/results/step_900.h5"))
            << stopped;
    }
    EXPECT_THAT(run_harmlessly(". $TOOLS/settings.sh; echo 1 >new").err, HasSubstr("reaches its real folder"));
}

TEST_P(Guard, CoversLinkedInputsTheCandidateAndTheCommandsAroundARun) {
    give("mesh", "precious");
    EXPECT_THAT(run_harmlessly("echo >mesh", {"--link", "mesh"}).err, HasSubstr(refusal + job + "/mesh"));
    top.write("out/old", "precious");
    EXPECT_THAT(reason(run_harmlessly("grep -q a note || rm $OUT/old")),
                HasSubstr(std::string("the candidate ") + refusal));
    for (const char* option : {"--setup", "--cleanup", "--check", "--check-same"}) {
        const Outcome outcome = run_harmlessly("true", {option, "echo 1; rm $OUT/old; true"});
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err + outcome.out, HasSubstr(refusal)) << option;
    }
    EXPECT_EQ(run_harmlessly("echo 1 >>$OUT/run/a", {"--setup", "mkdir $OUT/run; echo >$OUT/run/a"}).status, 0);
}

TEST_P(Guard, OrdinaryScriptsNeedNoOption) {
    top.write("out/input/data", "precious");
    top.write("out/lock", "");
    const Outcome outcome = run_harmlessly(R"sh(set -e
        mkdir -p $OUT/a/b $OUT/input; cp -a $OUT/input $OUT/a/b; mv $OUT/a $OUT/c; echo >>$OUT/c/b/input/data
        cp -a $OUT/input/. $OUT/c; mkdir in; echo 1 >in/fresh; cp -a in/. $OUT; mkdir made; echo 1 >made/x; mv made $OUT; echo 2 >>$OUT/made/x; ln $OUT/input/data staged
        tar cf pack.tar -C $OUT/made .; tar xf pack.tar -C $OUT ./x; sed -i s/1/3/ $OUT/x
        echo >/dev/null; echo >/dev/stdout; echo >/dev/stderr; t=$(mktemp -d); echo 1 >$t/f; flock $OUT/lock true
        mkdir -p $OUT/$(printf '%0200d/%0200d/%0200d' 1 2 3); (cd $OUT/0*/*/*/; echo >deep); rm -f $OUT/missing
        python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1]))')sh",
                                           {"--ignore-output", "pack.tar"});
    EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
}

TEST_P(Guard, AnInputThatFortranOpensForWritingTooIsRead) {
    top.write("out/input", "42\n");
    const std::string source =
        tools.write("read.f90", "open(10, file='../out/input'); read(10, *) i; print *, i; end\n");
    ASSERT_EQ(run_command({"gfortran", source, "-o", tools / "read"}).status, 0);
    const Outcome outcome = run_harmlessly("$TOOLS/read");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.json().at("warnings").texts(),
                Contains(HasSubstr("kept the job from changing " + out + "/input")));
    EXPECT_THAT(run_harmlessly("cat $OUT/input; (echo 1<>$OUT/input); true").err, HasSubstr(refusal));
}

TEST_P(Guard, OthersFilesAmongTheNewOnesSurvive) {
    // During the first run, someone else moves a file to $OUT/new/theirs.
    prefix.insert(prefix.begin(), {"sh", "-c", R"(: >$LOG; echo 1 >$TOOLS/theirs; "$@" &
        until [ -s $LOG ] || ! kill -0 $!; do sleep 0.01; done; sleep 0.02; mv $TOOLS/theirs $OUT/new; wait $!)",
                                   "sh"});
    for (const char* start : {"mkdir -p $OUT/new; echo >$OUT/new/ours",
                              "mkdir -p t/sub; echo >t/sub/ours; mv -T t $OUT/new", "rm -rf $OUT/new; mkdir $OUT/new",
                              "mkdir -p $OUT/new; [ -s $LOG ] || { echo >$OUT/new/theirs; rm $OUT/new/theirs; }"}) {
        fs::remove_all(out + "/new");
        give("job.sh", std::string(start) +
                           "; echo >>$LOG; for i in $(seq 200); do [ -e $OUT/new/theirs ] || sleep 0.01; done\n");
        const Outcome outcome = iosage_after_prefix(validate_words({"--disposable", top / "log"}));
        EXPECT_THAT(files_below(out, ""), ElementsAre(out + "/new/theirs")) << start << outcome.err;
    }
}

TEST_P(Guard, ADisposableFileIsRotatedButItsOtherNamesAreSpared) {
    top.write("out/restart", "0\n");
    EXPECT_EQ(run_job("set -e; cat $OUT/restart; mv $OUT/restart $OUT/previous; echo 0 >$OUT/restart",
                      {"--disposable", out + "/restart"})
                  .status,
              0);
    EXPECT_THAT(files_below(out, ""), ElementsAre(out + "/restart"));
    fs::create_hard_link(out + "/restart", top / "snapshot");
    EXPECT_THAT(run_harmlessly("echo 1 >$OUT/restart", {"--disposable", out}).err, HasSubstr("has other hard links"));
}

TEST_F(Guarding, TheAdviceGivesUpNoMoreThanTheJobAsksFor) {
    for (const char* name : {"step_1.dat", "step_2.dat", "step_30.dat", "log", "thesis", "old/a", "old/b"}) {
        top.write(std::string("out/") + name, "precious");
    }
    EXPECT_THAT(
        run_harmlessly("cd $OUT; rm step* log; find old -delete").err,
        HasSubstr(fmt::format(
            "add: --disposable {0}/log --disposable {0}/old/a --disposable {0}/old/b --disposable '{0}/step_*.dat'\n",
            out)));
}

TEST_F(Guarding, NoRefusedFileIsLeftOutOfAShortList) {
    for (int number = 0; number < 106; ++number) {
        top.write(fmt::format("out/{}.dat", number * 7919), "precious");
    }
    EXPECT_THAT(run_harmlessly("rm $OUT/*").err, HasSubstr(" and 100 others"));
}

TEST_F(Guarding, TheCopyHasTheRepositoryTheModesAndTheJobsOwnFlux) {
    give(".git/HEAD", "ref\n");
    give("private/a", "");
    fs::permissions(job + "/private", fs::perms::owner_all);
    fs::copy_file("/bin/true", job + "/flux");
    const Outcome outcome =
        run_harmlessly("set -e; grep ref .git/HEAD; echo >.git/HEAD || true; [ $(stat -c %a private) = 700 ]; ./flux");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_P(Guard, RanksMayRaceForOneName) {
    // As Open MPI's do when they probe for shared memory.
    tools.write("race.py", "import os, sys\nos.fork(); os.fork()\nfor _ in range(1500):\n    try:\n"
                           "        os.close(os.open(sys.argv[1], os.O_CREAT | os.O_EXCL)); os.unlink(sys.argv[1])\n"
                           "    except FileExistsError:\n        pass\n");
    const Outcome outcome = run_harmlessly("python3 $TOOLS/race.py $OUT/name | cat", {"--warmup", "0"});
    EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
}

TEST_P(Guard, ARefusedJobIsNotLeftToRunOn) {
    top.write("out/old", "precious");
    EXPECT_THAT(run_harmlessly("rm $OUT/old; sleep 999").err, HasSubstr(refusal));
}

TEST_P(Guard, MpiJobsRun) {
    environment.insert(environment.end(), {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                           "OMPI_MCA_rmaps_base_oversubscribe=1"});
    top.write("out/old", "precious");
    const Outcome outcome = run_harmlessly("mpiexec -n 2 sh -c 'echo 1 >>$OUT/shared'");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(run_harmlessly("mpiexec -n 2 sh -c 'echo 1 >>$OUT/old'").err, HasSubstr(refusal));
}

INSTANTIATE_TEST_SUITE_P(, Guard, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Kernel" : "Library"; });

TEST_F(KernelGuard, HoldsAStaticProgram) {
    const std::string list = run_command({build("changes.c", "changes", {"-static", "-DIS_STATIC"}), "list"}).out;
    const Outcome fresh = run_harmlessly("$TOOLS/changes new $OUT");
    EXPECT_EQ(fresh.status, 0) << fresh.err << fresh.out;
    for (const std::string_view way : split_words(list)) {
        top.write(fmt::format("out/{}", way), "precious");
    }
    EXPECT_THAT(run_harmlessly("$TOOLS/changes old $OUT").err, HasSubstr(" and 27 others"));
    // With consent for another program the job has no filter, and this one gets its own.
    EXPECT_THAT(run_harmlessly("$TOOLS/changes old $OUT", {"--unguarded", "sudo"}).err, HasSubstr(" and 27 others"));
}

TEST_F(KernelGuard, IoUringNeedsConsent) {
    const std::string script = "fio --name=a --ioengine=io_uring --rw=write --size=8k --buffer_pattern=1 >/dev/null";
    if (run_command({"sh", "-c", script}, {"", {}, tools.path()}).status != 0) {
        GTEST_SKIP() << "this kernel has no io_uring";
    }
    EXPECT_THAT(run_harmlessly(script).err, AllOf(HasSubstr("io_uring"), HasSubstr("--unguarded fio")));
    EXPECT_EQ(run_harmlessly(script, {"--unguarded", "fio"}).status, 0);
}

TEST_F(Guarding, WithoutTheKernelAStaticProgramNeedsConsent) {
    take_kernels_help_away();
    build("changes.c", "changes", {"-static", "-DIS_STATIC"});
    top.write("out/open", "precious");
    fs::permissions(tools.write("script", "#!" + tools / "changes old\n"), fs::perms::owner_all);
    for (const char* script :
         {"$TOOLS/changes old $OUT; true", "PATH=$TOOLS:$PATH env changes old $OUT",
          R"sh(python3 -c "import os; os.execve(os.open('$TOOLS/changes', 0), ['c', 'old', '$OUT'], {})")sh"}) {
        EXPECT_THAT(run_harmlessly(script).err, AllOf(HasSubstr("runs changes, which"), HasSubstr("it is static"),
                                                      HasSubstr("--unguarded changes")))
            << script;
    }
    EXPECT_THAT(run_harmlessly("$TOOLS/script").err, HasSubstr("it is static"));
    EXPECT_THAT(iosage_after_prefix(validate_words({}, {tools / "changes", "old", out})).err,
                HasSubstr("it is static"));
    EXPECT_EQ(run_harmlessly("$TOOLS/changes list", {"--unguarded", "changes"}).status, 0);
}

TEST_F(Guarding, NewFilesGoEvenIfWeAreKilled) {
    give("job.sh", "mkdir $OUT/new; echo >$OUT/new/a; echo >>$LOG; sleep 99\n");
    EXPECT_EQ(interrupt(validate_words({"--disposable", top / "log"}), 1, "INT").status, 128 + SIGINT);
    EXPECT_TRUE(fs::is_empty(out));
    EXPECT_EQ(interrupt(validate_words({"--disposable", top / "log"}), 2, "KILL").status, 128 + SIGKILL);
    EXPECT_EQ(run_job("test ! -e $OUT/new").status, 0);
    EXPECT_FALSE(has_copy());
}

TEST_F(Guarding, TheReportReplacesNoFileThatTheJobReadsOrRuns) {
    give("mesh.bin", std::string(9, '\0'));
    fs::copy_file("/bin/true", job + "/sim");
    for (const char* output : {"mesh.bin", "sim"}) {
        EXPECT_THAT(run_harmlessly("cat mesh.bin >/dev/null; ./sim", {"-o", output}).err,
                    HasSubstr("would destroy an input"));
    }
}

TEST_F(Guarding, TheJobsStatusAndSignalsPassThrough) {
    EXPECT_THAT(run_job("exit 7").err, HasSubstr("exit status 7"));
    EXPECT_THAT(run_job("kill -ABRT $$").err, HasSubstr("signal 6"));
    EXPECT_THAT(iosage_after_prefix(validate_words({}, {"missing"})).err,
                HasSubstr("missing: there is no such program"));
    EXPECT_THAT(run_job("sleep 99 &").err, HasSubstr("leaves processes running"));
    EXPECT_THAT(run_job("true").err, Not(HasSubstr("leaves processes running")));
}

} // namespace
} // namespace iosage::testing::guard_test
