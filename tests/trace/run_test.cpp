#include <fmt/format.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "base/child_process.h"
#include "base/input_file.h"
#include "trace/tracing.h"

namespace iosage::testing::run_test {
namespace {

using Words = std::vector<std::string>;

class Run : public Tracing {};

TEST_F(Run, InputOutputArgumentsAndStatusAreTheCommands) {
    const Outcome outcome =
        run_iosage({"run", "sh", "-c", "cat; printf '%s,' \"$@\"; exit 7", "sh", "--help", "[a,b]", "", "--"},
                   {"typed ", {"XDG_CACHE_HOME=" + tools.path()}, work.path()});
    EXPECT_EQ(outcome.out, "typed --help,[a,b],,--,");
    EXPECT_EQ(outcome.status, 7);
    EXPECT_THAT(outcome.err, HasSubstr("iosage explore " + tools / "iosage/traces/sh-"));
    EXPECT_THAT(files_below(work.path(), ""), IsEmpty());
}

TEST_F(Run, MistakesShowBeforeTheCommandStarts) {
    for (const Words& options :
         {Words{"--model", "none.json"}, Words{"-o", "no/folder/r.html"}, Words{"--tace-dir", "t"}}) {
        EXPECT_NE(trace({"touch", "started"}, options).status, 0);
    }
    EXPECT_THAT(trace({"touch", "started"}, {}, {"IOSAGE_TRACE_BUDGET=1G"}).err, HasSubstr("is no number of bytes"));
    EXPECT_THAT(files_below(work.path(), ""), IsEmpty());
    EXPECT_EQ(run_iosage({"run"}).status, 2);
    EXPECT_EQ(trace({"no-such-program"}).status, 127);
    EXPECT_EQ(trace({work.write("notes.txt", "")}).status, 126);
    EXPECT_THAT(files_below(traces(), ""), IsEmpty());
}

TEST_F(Run, ASignalReachesTheCommand) {
    const Outcome outcome = shell(R"(mkfifo ready
        $IOSAGE run --trace-dir $TRACE -- sh -c 'trap "echo caught; exit 5" USR1; echo > ready; while :; do sleep .05; done' &
        read line < ready; kill -USR1 $!; wait $!)");
    EXPECT_EQ(outcome.out, "caught\n");
    EXPECT_EQ(outcome.status, 5);
}

TEST_F(Run, AKilledProgramLosesNoCallNotEvenThoseOfItsSignalHandler) {
    const Outcome outcome = trace({build("interrupted.c")});
    EXPECT_EQ(outcome.status, 128 + SIGKILL);
    EXPECT_EQ(sum("work.dat", Operation::write), Sum(50000, 100000));
    EXPECT_EQ(sum("ticks.dat", Operation::write).first, parse_integer(outcome.out));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("small requests"), HasSubstr("ended by signal 9")));
}

TEST_F(Run, TheTraceReadsAfterTheWholeProcessGroupWasKilled) {
    shell(R"(setsid -w $IOSAGE run --trace-dir $TRACE -- sh -c 'echo abc > out.txt; kill -KILL 0'
             for attempt in $(seq 200); do grep -q killed= $TRACE/* && break; sleep .05; done)");
    calls = calls_in(traces(), work.path());
    EXPECT_EQ(sum("out.txt", Operation::write), Sum(1, 4));
}

TEST_F(Run, ALimitOnFileSizesCostsNeitherTheProgramNorACall) {
    const Outcome outcome =
        trace({"sh", "-c", "ulimit -f 100; for i in $(seq 40000); do test -e x$i; done; echo done"});
    EXPECT_EQ(outcome.out, "done\n");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(sum("x", Operation::stat).first, 40000);
}

TEST_F(Run, WithoutItsKeeperAProgramOfThreadsSavesItsOwnCalls) {
    const std::string stop_keeper = "for p in /proc/[0-9]*; do grep -qas \"iosage-node.$TRACE\" $p/cmdline && "
                                    "grep -qs iosage-node $p/comm && kill -KILL ${p#/proc/} && echo killed; done";
    tools.write("job.sh",
                "until test -n \"$(" + stop_keeper + ")\"; do :; done; " + build("crowd.c") + " 4 50000 true");
    EXPECT_EQ(shell("timeout 60 $IOSAGE run --trace-dir $TRACE -- sh " + tools / "job.sh").status, 0);
    calls = calls_in(traces(), work.path());
    EXPECT_EQ(sum("crowd.dat", Operation::write), Sum(200000, 200000));
}

TEST_F(Run, TracesAndBuffersArePrivateWhateverTheUmask) {
    // The shell's map names its pool.
    const std::string job = R"( -- sh -c 'stat -c %a $(grep -o "/dev/shm/iosage-.*" /proc/$$/maps)')";
    const std::string script = "; $IOSAGE run --trace-dir new/t" + job + "; stat -c %a new new/t new/t/*; rm -r new";
    for (const char* mask : {"umask 000", "umask 022", "umask 277"}) {
        EXPECT_EQ(shell(mask + script).out, "600\n700\n700\n600\n") << mask;
    }
    EXPECT_EQ(shell("umask 0; mkdir -m 775 old; SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 $IOSAGE run "
                    "--trace-dir old" +
                    job + "; stat -c %a old old/* old/.launches* old/.launches*/*")
                  .out,
              "600\n775\n600\n700\n700\n");
}

TEST_F(Run, OfAnyNumberOfRanksInAnyOrderTheLastPrintsTheDiagnosis) {
    for (const std::string order : {"0 1", "2 0 1", "4 3 2 1 0", "1 4 0 5 3 6 2"}) {
        const Outcome outcome =
            shell(fmt::format("rm -rf t; for rank in {}; do SLURM_PROCID=$rank SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS={} "
                              "$IOSAGE run --trace-dir t -- touch file 2>&1 | grep -c ' processes '; done | xargs",
                              order, split_words(order).size()));
        EXPECT_THAT(outcome.out, ::testing::MatchesRegex("(0 )+1\n")) << order;
    }
}

TEST_F(Run, AProcessOnAnotherNodeMakesAPrivateTraceAndLeavesNoBuffer) {
    // There, only the two variables arrive.
    const Outcome outcome = shell(
        "umask 0; mkdir $TRACE; pool=$(IOSAGE_TRACE=$TRACE/run LD_PRELOAD=" + component_path("libiosage_trace.so") +
        R"( grep -o "/dev/shm/iosage-.*" /proc/self/maps)
        stat -c %a $TRACE/*; test -n "$pool" -a ! -e "$pool")");
    EXPECT_EQ(outcome.out, "600\n");
    EXPECT_EQ(outcome.status, 0);
}

TEST_F(Run, WithoutAPlaceForTheTraceTheCommandStillRuns) {
    const Outcome outcome = run_iosage({"run", "--trace-dir", work.write("file", "") + "/below", "--", "echo", "ran"});
    EXPECT_EQ(outcome.out, "ran\n");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("ran untraced"));
}

TEST_F(Run, AStaticProgramIsExplainedAndNotCleared) {
    const std::string program = build("checkpoint.c", {"-static"});
    for (const Words& command : {Words{program}, Words{"sh", "-c", program + "; true"}}) {
        EXPECT_EQ(trace(command).status, 0);
        EXPECT_THAT(warnings(), HasSubstr("checkpoint is missing, as no tracer can enter a statically linked"));
        EXPECT_FALSE(diagnosis().at("job").at("complete").flag());
    }
}

TEST_F(Run, OtherBlindSpotsAreExplained) {
    trace({build("queues.c")});
    EXPECT_THAT(warnings(), AllOf(HasSubstr("through io_uring"), HasSubstr("through libaio")));
    trace({"env", "-i", "/bin/true"});
    EXPECT_THAT(warnings(), HasSubstr("started without LD_PRELOAD"));
    // Only root can give a file away; other users find such programs installed.
    const std::string own = build("checkpoint.c");
    const bool is_set = ::chown(own.c_str(), 1, 1) == 0 && ::chmod(own.c_str(), 04755) == 0;
    trace(is_set ? Words{own} : Words{"/bin/su", "--version"});
    EXPECT_THAT(warnings(), HasSubstr("set-uid"));
}

TEST_F(Run, ALargeStreamBufferAndANamedPipeAreNoSmallRequests) {
    const std::string program = build("habits.c");
    trace({program, "large-buffer"});
    EXPECT_EQ(sum("out.txt", Operation::write, EventLayer::stdio), Sum(500000, 4000000));
    EXPECT_THAT(patterns(), IsEmpty());
    trace({program, "named-pipe"});
    EXPECT_THAT(patterns(), IsEmpty());
}

TEST_F(Run, TheTraceGoesOnAfterAFailedExec) {
    trace({build("habits.c"), "failed-exec"});
    EXPECT_EQ(sum("out.txt", Operation::write, EventLayer::stdio).first, 500000);
}

TEST_F(Run, AFullTableOfDescriptorsCostsNoCall) {
    trace({"sh", "-c", "ulimit -n 64; exec $0 no-descriptors", build("habits.c")});
    EXPECT_EQ(sum("out.txt", Operation::write, EventLayer::stdio).first, 500000);
    EXPECT_EQ(warnings(), "");
}

TEST_F(Run, AHandlerOnASmallStackSurvives) {
    EXPECT_EQ(trace({build("habits.c", {"-Wl,-z,now"}), "small-stack"}).status, SIGUSR1);
}

TEST_F(Run, TheStatusDoesNotDependOnStandardError) {
    EXPECT_EQ(shell("$IOSAGE run -- sh -c 'exit 7' 2>&-").status, 7);
    EXPECT_EQ(shell("mkfifo p; : < p & exec 2> p; wait; $IOSAGE run -- sh -c 'exit 7'").status, 7);
}

TEST_F(Run, AnotherPreloadedLibraryStays) {
    EXPECT_THAT(
        trace({"printenv", "LD_PRELOAD"}, {}, {"LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=verify_asan_link_order=0"}).out,
        ::testing::EndsWith("libiosage_trace.so:libm.so.6\n"));
}

TEST_F(Run, AFindingNamesTheLineEvenIfItWasInlined) {
    const Outcome outcome = trace({build("checkpoint.c", {"-g", "-O2"})});
    EXPECT_THAT(outcome.err, HasSubstr("Where: checkpoint.c:7, in save_cell\n"));
    const Node site = diagnosis().at("findings").items().at(0).at("call_sites").items().at(0);
    EXPECT_EQ(site.at("file").text(), source_path("tests/trace/programs/checkpoint.c"));
    EXPECT_EQ(site.at("line").number(), 7);
    EXPECT_THAT(run_iosage({traces(), "--anonymize"}).out, Not(HasSubstr("save_cell")));
}

TEST_F(Run, WithoutFittingDebugInformationNoLineIsClaimed) {
    const std::string program = build("checkpoint.c", {"-O0", "-no-pie"});
    EXPECT_THAT(trace({program}).err, HasSubstr("Where: save_cell, in checkpoint; built with -g"));
    EXPECT_THAT(trace({"sh", "-c", "$0; touch -d '1 minute' $0", program}).err,
                AllOf(HasSubstr("small requests"), Not(HasSubstr("Where:"))));
    EXPECT_THAT(trace({build("checkpoint.c", {"-g"})}, {"--no-stacks"}).err, Not(HasSubstr("Where:")));
}

TEST_F(Run, SourceCodeEntersThePromptOnlyWhenAllowed) {
    trace({build("checkpoint.c", {"-g"})});
    EXPECT_THAT(run_iosage({traces(), "--show-prompt"}).out,
                AllOf(HasSubstr("called from checkpoint.c:7"), Not(HasSubstr("grid + cell"))));
    EXPECT_THAT(run_iosage({traces(), "--show-prompt", "--llm-source"}).out,
                AllOf(HasSubstr("grid + cell"), Not(HasSubstr("The costly line"))));
}

TEST_F(Run, AnyNameStaysTextInTheListOfCalls) {
    trace({"touch", "=a,\"b\n\x1b[2J"});
    const Outcome text = run_iosage({"dump", traces(), "--events"});
    EXPECT_THAT(text.out, AllOf(StartsWith("start_seconds\tseconds\tnode"), HasSubstr("=a,\"b\\x0a\\x1b[2J\t")));
    const Node listed = run_iosage({"dump", traces(), "--events", "-f", "json"}).json();
    EXPECT_EQ(listed.at("events").items().size(), calls.size());
    EXPECT_THAT(listed.at("events").items().back().at("process").number(), calls.back().process.id);
}

} // namespace
} // namespace iosage::testing::run_test
