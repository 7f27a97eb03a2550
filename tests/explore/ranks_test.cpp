#include <fmt/format.h>

#include <filesystem>

#include "base/environment.h"
#include "base/input_file.h"
#include "common/recorder_traces.h"
#include "explore/aggregate/aggregate_cache.h"
#include "trace/tracing.h"

namespace iosage::testing::ranks_test {
namespace {

using namespace explore;
using Words = std::vector<std::string>;

/// That of the build's MPI, and those of the others that are installed.
Words launchers() {
    Words found{mpi_launch(1)[0]};
    for (const std::string name : {"mpiexec.mpich", "mpirun.openmpi"}) {
        if (base_name(found[0]) != name && run_command({"sh", "-c", "command -v " + name}).status == 0) {
            found.push_back(name);
        }
    }
    return found;
}

std::size_t count_of(const std::string& text, const std::string& word) {
    return (text.size() - replace_all(text, word, "").size()) / word.size();
}

/// Times are in microseconds.
std::string event(int process, const std::string& name, const std::string& category, std::int64_t start,
                  std::int64_t duration, const std::string& arguments) {
    return fmt::format(R"({{"name":"{}","cat":"{}","pid":{},"tid":1,"ts":{},"dur":{},"ph":"X","args":{{{}}}}})"
                       "\n",
                       name, category, process, start, duration, arguments);
}

std::string transfer(int process, const std::string& name, const std::string& file, std::int64_t start,
                     std::int64_t duration) {
    return event(process, name, "POSIX", start, duration,
                 fmt::format(R"("fname":"{}","ret":{})", file, 4097 * process));
}

class ExploreRanks : public ::testing::Test {
protected:
    /// A hang fails the test.
    Outcome launch(const Words& launcher, const Words& command, const std::string& input = "") {
        return run_command(Words{"timeout", "120"} + launcher + command, {input, environment, folder.path()});
    }
    Outcome explore(const Words& launcher, const Words& arguments, const std::string& input = "") {
        return launch(launcher, Words{program_path(), "explore"} + arguments, input);
    }

    /// Returns what one process gives.
    Outcome expect_same(const Words& arguments, std::initializer_list<const char*> sizes = {"2", "3"},
                        const std::string& input = "") {
        Outcome alone = explore({}, arguments + Words{"--no-cache", "--threads", "1"}, input);
        EXPECT_EQ(alone.status, 0) << alone.err;
        for (const std::string& launcher : launchers()) {
            for (const char* size : sizes) {
                SCOPED_TRACE(fmt::format("{} -n {} {}", launcher, size, join(arguments, " ")));
                const Outcome spread = explore({launcher, "-n", size}, arguments + Words{"--no-cache"}, input);
                EXPECT_EQ(spread.status, 0);
                EXPECT_TRUE(spread.out == alone.out) << spread.out.substr(0, 2000);
                EXPECT_EQ(spread.err, alone.err);
            }
        }
        return alone;
    }

    /// Open MPI adds its own words to a failure.
    void expect_failure(const Words& command, int status, const std::string& cause) {
        for (const std::string& launcher : launchers()) {
            const Outcome outcome = launch({launcher}, command);
            EXPECT_EQ(outcome.status, status) << launcher;
            EXPECT_EQ(outcome.out, "") << launcher;
            EXPECT_EQ(count_of(outcome.err, "error: "), 1U) << launcher << outcome.err;
            EXPECT_THAT(outcome.err, HasSubstr(cause)) << launcher;
        }
    }

    /// The files differ in their length in time, and in the order in which names come up.
    void write_damaged_trace() {
        for (int process = 1; process <= 7; ++process) {
            std::string text = process == 1 ? R"({"name":"FH","cat":"dftracer","pid":1,"tid":1,"ph":"M",)"
                                              R"("args":{"name":"/data/hashed","value":"f1"}})"
                                              "\n"
                                            : "";
            for (std::int64_t step = 0; step < 50; ++step) {
                const std::int64_t start = 1000 + step * 9001 * process * process;
                text += transfer(process, (step + process) % 2 == 0 ? "read" : "write",
                                 fmt::format("/data/{}", (step + process) % 9), start, 4000);
                text += event(process, "compute", "compute", start + 3001, 5003, "");
                text += step == 20 && process % 3 == 0 ? "{\"name\": damaged\n" : "";
            }
            text += event(process, "read", "POSIX", 30'000'000 / process, 10, R"("fhash":"f1","ret":10)");
            text += process == 5 || process == 7 ? R"({"name":"read","ca)" : "";
            folder.write(fmt::format("trace/{}.pfw", process), text);
        }
    }

    /// The content of the one entry in a cache.
    std::string cached(const std::string& cache) { return read_file(files_below(folder / cache, ".aggregate").at(0)); }

    TempFolder folder;
    Words environment = mpi_environment;
};

TEST_F(ExploreRanks, RecorderTracesGiveTheResultOfOneProcess) {
    for (const char* name : {"shared-mpiio-patterns", "v2.4-fpp-posix"}) {
        expect_same({recorder_example(name), "--format", "json"});
    }
    expect_same({recorder_example("shared-mpiio")}, {"2"});
    expect_same({recorder_example("fpp-posix"), "--format", "csv", "--bin", "0.001", "--whole-calls"}, {"6"});
}

TEST_F(ExploreRanks, DamageOverlapAndHashesOfOtherFilesComeOutAsInOneProcess) {
    write_damaged_trace();
    EXPECT_THAT(expect_same({"trace", "--format", "json"}).out,
                AllOf(HasSubstr("4 lines could not be read"), HasSubstr("3.pfw:"), HasSubstr("5.pfw and 1 more"),
                      HasSubstr("/data/hashed"), HasSubstr("unoverlapped")));
    expect_same({"trace/6.pfw", "trace/2.pfw", "trace/3.pfw", "--format", "csv"}, {"2"});
}

TEST_F(ExploreRanks, PeriodsWidenAndAreCachedAsInOneProcess) {
    // A long call has a cell in every period. No file has too many cells by itself.
    for (int process = 1; process <= 5; ++process) {
        std::string text;
        for (int file = 0; file < 400; ++file) {
            text +=
                transfer(process, "read", fmt::format("/data/{}", file * process), 1000 + file, 20'000'000L * process);
        }
        folder.write(fmt::format("trace/{}.pfw", process), text);
    }
    const auto fill = [&](const std::string& cache, const Words& launcher) {
        environment = mpi_environment + Words{"XDG_CACHE_HOME=" + folder / cache};
        return explore(launcher, {"trace", "--view", "time,process", "--format", "json"}).out;
    };
    const std::string alone = fill("alone", {});
    const Aggregate aggregate = aggregate_from_bytes(cached("alone")).value_or(Aggregate());
    EXPECT_GT(aggregate.bin_width, aggregate.fine_width);
    for (const std::string& launcher : launchers()) {
        for (const std::string size : {"2", "3"}) {
            const std::string cache = std::string(base_name(launcher)) + size;
            EXPECT_TRUE(fill(cache, {launcher, "-n", size}) == alone) << cache;
            EXPECT_TRUE(cached(cache) == cached("alone")) << cache;
        }
        EXPECT_TRUE(fill("alone", {launcher, "-n", "2"}) == alone) << launcher;
    }
}

TEST_F(ExploreRanks, ATraceOfOurOwnGivesTheResultOfOneProcess) {
    const std::string job = "for name in a b c d; do dd if=/dev/zero of=$name bs=4k count=300 status=none; done";
    ASSERT_EQ(launch({}, {program_path(), "run", "--trace-dir", "trace", "--", "sh", "-c", job}).status, 0);
    expect_same({"trace", "--format", "json"});
    expect_same({"-", "--format", "json"}, {"2"}, read_file(files_below(folder / "trace", ".iotrace").at(0)));
}

TEST_F(ExploreRanks, LogsGiveTheResultOfOneProcess) {
    expect_same({example("many-files")}, {"2"});
    const std::string log = read_file(example("dxt-small-random-writes"));
    expect_same({folder.write("a.darshan", log)}, {"2"});
    expect_same({"a.darshan", folder.write("b.darshan", log), "--format", "json"}, {"2"});
}

TEST_F(ExploreRanks, AFailureOfTheLeaderEndsAllWithOneMessage) {
    const Words command{"-n", "3", program_path(), "explore"};
    expect_failure(command + Words{"missing"}, 1, "missing");
    expect_failure(command + Words{recorder_example("fpp-posix"), "--in", "nonsense"}, 2, "--in cannot be");
}

TEST_F(ExploreRanks, AFailureOfAnotherRankEndsAllWithOneMessage) {
    // As with a node's own disk, one path leads each rank to a different folder.
    write_damaged_trace();
    folder.write("other/trace/1.pfw", transfer(1, "read", "/data/0", 1000, 10));
    folder.write("empty/file", "");
    const Words command{program_path(), "explore", "/proc/self/cwd/trace"};
    const auto with_others_in = [&](const std::string& place) {
        return Words{"-n", "1"} + command + Words{":", "-n", "2", "env", "-C", place} + command;
    };
    expect_failure(with_others_in("other"), 1, "the ranks do not see the same trace");
    expect_failure(with_others_in("empty"), 1, "/proc/self/cwd/trace");
}

TEST_F(ExploreRanks, RanksWithDifferentCommandsEachWorkAlone) {
    const auto command = [](const std::string& name) {
        return Words{"-n", "1", program_path(), "explore", recorder_example(name), "-o", name + ".json"};
    };
    for (const std::string& launcher : launchers()) {
        EXPECT_EQ(launch({launcher}, command("fpp-posix") + Words{":"} + command("shared-mpiio")).status, 0);
        for (const std::string name : {"fpp-posix", "shared-mpiio"}) {
            EXPECT_EQ(read_file(folder / (name + ".json")),
                      explore({}, {recorder_example(name), "--format", "json"}).out);
            std::filesystem::remove(folder / (name + ".json"));
        }
    }
}

TEST_F(ExploreRanks, WithoutALauncherMpiIsNotLoaded) {
    environment = {"LD_DEBUG=files"};
    const Outcome outcome = explore({}, {recorder_example("fpp-posix")});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, Not(HasSubstr("libmpi")));
}

class RealSlurmRanks : public ExploreRanks {};

TEST_F(RealSlurmRanks, SrunGivesTheResultOfOneProcessOrSaysWhyNot) {
    if (!environment_variable("IOSAGE_TEST_SLURM")) {
        GTEST_SKIP() << "run it under scripts/local-slurm";
    }
    environment.push_back("SLURM_CONF=" + environment_variable("SLURM_CONF").value_or(""));
    const Words arguments{recorder_example("fpp-posix"), "--format", "json", "--no-cache"};
    const std::string alone = explore({}, arguments).out;
    const Outcome spread = explore({"srun", "--mpi=pmi2", "-n", "2"}, arguments);
    EXPECT_EQ(spread.status, 0) << spread.err;
    EXPECT_EQ(spread.out, alone);
    const Outcome apart = explore({"srun", "--mpi=none", "-n", "2"}, arguments);
    EXPECT_EQ(apart.status, 1);
    EXPECT_THAT(apart.err, HasSubstr("cannot reach each other"));
}

} // namespace
} // namespace iosage::testing::ranks_test
