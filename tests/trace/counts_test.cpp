#include <fmt/format.h>

#include <set>

#include "base/child_process.h"
#include "base/input_file.h"
#include "trace/tracing.h"

namespace iosage::testing::counts_test {
namespace {

using enum Operation;
using Words = std::vector<std::string>;

class TracedC : public Tracing, public ::testing::WithParamInterface<Words> {};

INSTANTIATE_TEST_SUITE_P(Builds, TracedC,
                         ::testing::Values(Words{"-O0"}, Words{"-O2", "-D_FORTIFY_SOURCE=2"},
                                           Words{"-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"}));

TEST_P(TracedC, CountsAndBytesAreExact) {
    const std::string program = build("transfers.c", GetParam());
    ASSERT_EQ(trace({program}).status, 0);
    EXPECT_EQ(sum("direct.dat", write), Sum(30004, 3000400));
    EXPECT_EQ(sum("direct.dat", read), Sum(7, 1930));
    EXPECT_EQ(sum("copy.dat", write), Sum(2, 1500));
    EXPECT_EQ(sum("stream.txt", write, EventLayer::stdio), Sum(14000, 30000));
    EXPECT_EQ(sum("stream.txt", read, EventLayer::stdio).second, 30000);
    EXPECT_EQ(read_file(work / "stream.txt").size(), 30000U);
    expect_same_as_strace({program}, "direct.dat");
}

TEST_F(Tracing, ACallHasItsOffsetItsSizesAndItsTime) {
    trace({build("transfers.c")});
    std::vector<std::tuple<std::int64_t, std::int64_t, std::int64_t>> reads;
    Nanoseconds last_end = 0;
    for (const SeenCall& call : calls) {
        if (call.file == "direct.dat") {
            ASSERT_GE(call.event.start, last_end);
            last_end = call.event.start + call.event.duration;
        }
        if (call.file == "direct.dat" && call.call.operation == read) {
            reads.emplace_back(call.event.offset, call.event.requested, call.event.size);
        }
    }
    using std::tuple;
    EXPECT_THAT(reads,
                ElementsAre(tuple(200, 100, 100), tuple(300, 100, 100), tuple(5000, 100, 100), tuple(6000, 100, 100),
                            tuple(3000070, 100, 30), tuple(400, 1000, 1000), tuple(1400, 500, 500)));
    EXPECT_GT(last_end, 0);
    EXPECT_LE(to_seconds(last_end), diagnosis().at("job").at("runtime_seconds").number());
}

TEST_F(Tracing, CallsOnNamesAreSeenAndKeepTheirResultsAndErrno) {
    const std::string program = build("names.c", {"-w"});
    EXPECT_EQ(trace({program}).out, run_plain({program}).out);
    std::set<std::string> seen;
    for (const SeenCall& call : calls) {
        seen.insert(std::string(trim(fmt::format("{} {} {}", call.call.name, call.file, call.target))) +
                    (call.event.error == EEXIST || call.event.error == ENOENT ? " failed" : ""));
    }
    EXPECT_THAT(seen, ::testing::IsSupersetOf({"mkdir d",
                                               "mkdir d failed",
                                               "mkdirat d/e",
                                               "mknod d/node",
                                               "mknodat d/node2",
                                               "creat d/f",
                                               "openat d/f",
                                               "close d/f",
                                               "ftruncate d/f",
                                               "fcntl d/f",
                                               "statx d/f",
                                               "statfs d",
                                               "fstatfs d/f",
                                               "setxattr d/f",
                                               "lsetxattr d/f",
                                               "fsetxattr d/f",
                                               "getxattr d/f",
                                               "lgetxattr d/f",
                                               "fgetxattr d/f",
                                               "listxattr d/f",
                                               "llistxattr d/f",
                                               "flistxattr d/f",
                                               "mmap d/f",
                                               "munmap",
                                               "socket",
                                               "opendir d/e",
                                               "readdir d/e",
                                               "closedir d/e",
                                               "open d/missing failed",
                                               "fopen d/missing failed",
                                               "rename d/f d/g",
                                               "renameat d/g d/h",
                                               "unlink d/h",
                                               "unlinkat d/node",
                                               "rmdir d/e"}));
    EXPECT_EQ(sum("d/f", stat).first, 5);
}

TEST_P(TracedC, CallsThatLibcCarriesOutByItselfAreSeen) {
    const std::string program = build("rare_calls.c", GetParam() + Words{"-w"});
    EXPECT_EQ(trace({program}).out, run_plain({program}).out);
    EXPECT_EQ(sum("printed", write), Sum(100, 10000));
    EXPECT_EQ(sum("by-number", open).first, 1);
    EXPECT_EQ(sum("by-number", write), Sum(1, 100));
    EXPECT_EQ(sum("replacing", write), Sum(1, 7));
    EXPECT_EQ(sum("later", sync).first, 1);
    EXPECT_EQ(sum("inherited", write), Sum(1, 7));
    EXPECT_EQ(sum("buffered", write, EventLayer::stdio), Sum(1, 4));
    std::vector<std::int64_t> offsets;
    std::vector<std::int64_t> buffers;
    std::multiset<std::string> on_names;
    int synced_writes = 0;
    for (const SeenCall& call : calls) {
        if (call.file == "appended" && call.call.operation == write) {
            offsets.push_back(call.event.offset);
            synced_writes += call.event.syncs_writes ? 1 : 0;
        } else if (call.call.sets_buffer && call.file == "buffered") {
            buffers.push_back(call.event.requested);
        } else if (call.file.starts_with("tree") || call.call.name.starts_with("lockf")) {
            const std::string name = replace_all(replace_all(call.call.name, "64", ""), "__realpath_chk", "realpath");
            on_names.insert(fmt::format("{} {} {}", name_of(call.call.operation), name, call.file));
            // The program's own function sleeps for 0.1 s at each entry.
            EXPECT_TRUE(!name.starts_with("nftw") || call.event.duration < 100'000'000);
        }
    }
    EXPECT_THAT(offsets, ElementsAre(0, 100, 200, 0, 300, 400));
    EXPECT_EQ(synced_writes, 2);
    EXPECT_THAT(buffers, ElementsAre(0, BUFSIZ, MiB));
    EXPECT_THAT(on_names,
                ::testing::UnorderedElementsAreArray<std::string>(
                    {"other lockf later",          "directory mkdir tree",   "directory mkdir tree/a",
                     "open open tree/a/b",         "close close tree/a/b",   "directory ftw tree",
                     "stat ftw_stat tree",         "stat ftw_stat tree/a",   "stat ftw_stat tree/a/b",
                     "directory nftw tree",        "stat nftw_stat tree",    "stat nftw_stat tree/a",
                     "stat nftw_stat tree/a/b",    "stat fts_read tree",     "stat fts_read tree/a",
                     "stat fts_read tree/a/b",     "directory glob tree",    "directory scandir tree",
                     "directory scandirat tree/a", "stat realpath tree/a/b", "stat canonicalize_file_name tree/a/b",
                     "stat euidaccess tree/a/b",   "stat eaccess tree/none", "other utime tree/a/b",
                     "other utimes tree/a/b"}));
}

TEST_F(Tracing, DescriptorsAreFollowedThroughDupForkExecAndThreads) {
    const std::string program = build("family.c");
    ASSERT_EQ(trace({program}).status, 0);
    std::map<std::int64_t, std::set<std::int64_t>> threads_by_size;
    for (const SeenCall& call : calls) {
        if (call.file == "family.dat" && call.call.operation == write) {
            threads_by_size[call.event.size].insert(call.thread);
        }
    }
    EXPECT_EQ(sum("family.dat", write), Sum(60060, 240140));
    EXPECT_NE(threads_by_size[1], threads_by_size[2]);
    EXPECT_EQ(threads_by_size[2], threads_by_size[3]);
    EXPECT_EQ(threads_by_size[4].size(), 3U);
}

TEST_F(Tracing, FortranIsExactUpToItsLastFlush) {
    const std::string program = build("records.f90", {"-g"});
    trace({program});
    EXPECT_EQ(sum("records.dat", write), Sum(20000, 1280000));
    EXPECT_EQ(sum("records.dat", read).second, 1280000);
    EXPECT_EQ(sum("records.txt", write).second, 200000);
    EXPECT_THAT(report_on_slow_storage(), HasSubstr("records.f90:10"));
    expect_same_as_strace({program}, "records.");
}

class TracedPython : public Tracing, public ::testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Starts, TracedPython, ::testing::Values("fork", "spawn", "forkserver"));

TEST_P(TracedPython, WorkersAreExactAlthoughThePoolKillsThem) {
    // A wrapper on the path would add calls of its own.
    const std::string python = run_plain({"python3", "-c", "import sys; print(sys.executable, end='')"}).out;
    const Words command{python, source_path("tests/trace/programs/loader.py"), GetParam()};
    EXPECT_EQ(trace(command).out, "120000\n");
    EXPECT_EQ(sum("sample_", write), Sum(12, 120000));
    EXPECT_EQ(sum("sample_", read), Sum(120, 120000));
    EXPECT_TRUE(diagnosis().at("job").at("complete").flag());
    EXPECT_THAT(patterns(), IsEmpty());
    expect_same_as_strace(command, "sample_");
}

class TracedMpi : public Tracing {
protected:
    const Words program{component_path("iosage-workload"),
                        "--run",
                        "3",
                        ".",
                        "write name=alone api=mpiio layout=blocks size=1000 count=500",
                        "write name=together api=collective layout=interleaved size=4096 count=8"};

    void expect_exact() {
        EXPECT_EQ(sum("alone", write, EventLayer::mpiio), Sum(1500, 1500000));
        EXPECT_EQ(sum("alone", write), Sum(1500, 1500000));
        EXPECT_EQ(sum("together", write, EventLayer::mpiio), Sum(24, 98304));
        EXPECT_EQ(sum("together", write).second, 98304);
        for (const SeenCall& call : calls) {
            if (call.call.layer == EventLayer::mpiio && call.call.operation == write) {
                ASSERT_EQ(call.call.is_collective, call.file.starts_with("together"));
                ASSERT_EQ(call.process.rank,
                          call.call.is_collective ? call.event.offset / 4096 % 3 : call.event.offset / 500000);
            }
        }
        EXPECT_EQ(diagnosis().at("job").at("processes").number(), 3);
        EXPECT_EQ(diagnosis().at("job").at("program").text(), "iosage-workload");
    }
};

TEST_F(TracedMpi, AroundTheLauncher) {
    ASSERT_EQ(trace(mpi_launch(3) + program).status, 0);
    expect_exact();
    expect_same_as_strace(mpi_launch(3) + program, "alone");
}

TEST_F(TracedMpi, InsideTheLauncherOneRankPrintsOneDiagnosis) {
    const Outcome outcome =
        run_command(mpi_launch(3) + Words{program_path(), "run", "--trace-dir", traces(), "--"} + program,
                    {"", mpi_environment, work.path()});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    calls = calls_in(traces(), work.path());
    expect_exact();
    EXPECT_THAT(outcome.err, HasSubstr("3 processes"));
    EXPECT_EQ(outcome.err.find("processes ·"), outcome.err.rfind("processes ·"));
    EXPECT_EQ(files_below(traces(), ".iotrace").size(), 1U);
}

TEST_F(Tracing, AFastRanksSecondCommandIsAnotherRun) {
    std::vector<std::string> reports;
    for (const auto& [rank, bytes] : {std::pair("0", "1"), {"0", "10"}, {"1", "1"}, {"1", "10"}}) {
        reports.push_back(trace({"dd", "if=/dev/zero", "of=out", "status=none", "bs=1", std::string("count=") + bytes},
                                {}, {std::string("SLURM_PROCID=") + rank, "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=2"})
                              .err);
    }
    EXPECT_THAT(reports[2], HasSubstr("wrote 2 B"));
    EXPECT_THAT(reports[3], HasSubstr("wrote 20 B"));
}

TEST_F(Tracing, SlurmsRanksJoinOneTrace) {
    Outcome last;
    for (const std::string rank : {"1", "0"}) {
        last = trace({"sh", "-c", "echo a > out.$SLURM_PROCID"}, {},
                     {"SLURM_PROCID=" + rank, "SLURM_STEP_ID=0", "SLURM_JOB_ID=4711", "SLURM_STEP_NUM_TASKS=2"});
        EXPECT_EQ(contains(last.err, "2 processes"), rank == "0") << last.err;
    }
    EXPECT_EQ(diagnosis().at("job").at("id").number(), 4711);
    EXPECT_EQ(sum("out.", write), Sum(2, 4));
}

} // namespace
} // namespace iosage::testing::counts_test
