#include <fmt/format.h>

#include <filesystem>

#include "trace/tracing.h"

namespace iosage::testing::budget_test {
namespace {

using enum Operation;
using Words = std::vector<std::string>;

class Budget : public Tracing {
protected:
    [[nodiscard]] std::uintmax_t trace_bytes() const {
        return std::filesystem::file_size(files_below(traces(), ".iotrace").at(0));
    }

    /// The whole numbers that `dump` prints, by counter and file.
    [[nodiscard]] std::map<std::string, std::int64_t> counters() const {
        std::map<std::string, std::int64_t> values;
        const std::string text = run_iosage({"dump", traces()}).out;
        for (const std::string_view line : split(text, '\n')) {
            if (const auto cells = split(line, '\t'); cells.size() > 5 && !contains(cells[3], "_F_")) {
                values[fmt::format("{} {}", cells[3], base_name(cells[5]))] = parse_integer(cells[4]).value_or(-2);
            }
        }
        return values;
    }
};

TEST_F(Budget, SumsGiveTheCountersAndTheDiagnosisOfSingleCalls) {
    const Words command{build("heavy.c", {"-w", "-g"}), "mix", "100000"};
    trace(command);
    const std::map<std::string, std::int64_t> whole = counters();
    const Words patterns_of_whole = patterns();
    ASSERT_THAT(patterns_of_whole, ::testing::IsSupersetOf({"access_granularity", "metadata_intensity"}));
    ASSERT_GT(trace_bytes(), 3 * MiB);
    std::filesystem::remove_all(traces());

    const Outcome outcome = trace(command, {}, {"IOSAGE_TRACE_BUDGET=100000"});
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("later calls were summed up by file"), HasSubstr("Where: heavy.c:")));
    EXPECT_LT(trace_bytes(), MiB);
    EXPECT_TRUE(diagnosis().at("job").at("complete").flag());
    EXPECT_EQ(patterns(), patterns_of_whole);
    EXPECT_EQ(sum("missing", stat).first, 100000);
    const std::map<std::string, std::int64_t> summed = counters();
    ASSERT_EQ(summed.size(), whole.size());
    for (const auto& [name, value] : whole) {
        if (contains(name, "_SEQ_") || contains(name, "_CONSEC_") || contains(name, "_SWITCHES")) {
            // The first call that is summed up does not know the one before it.
            EXPECT_NEAR(summed.at(name), value, 1) << name;
        } else if (!contains(name, "_TIME_SIZE") && !(contains(name, "_ACCESS") && contains(name, "scattered"))) {
            EXPECT_EQ(summed.at(name), value) << name;
        }
    }
}

TEST_F(Budget, SumsSurviveAKillAndAnExitAmongThreads) {
    trace({build("heavy.c", {"-w"}), "killed", "20000"}, {}, {"IOSAGE_TRACE_BUDGET=0"});
    EXPECT_EQ(sum("ordered.dat", write), Sum(20000, 2000000));
    trace({build("crowd.c"), "8", "5000", "true"}, {}, {"IOSAGE_TRACE_BUDGET=0"});
    EXPECT_EQ(sum("crowd.dat", write), Sum(40000, 40000));
}

/// Each script gets file systems of its own.
class SmallDisks : public Budget {
protected:
    void SetUp() override {
        if (in_own_mounts("mount -t tmpfs none /dev/shm").status != 0) {
            GTEST_SKIP() << "no file system can be mounted here";
        }
    }

    Outcome in_own_mounts(const std::string& script) {
        return shell("unshare --map-root-user --mount sh -e " + tools.write("script.sh", script));
    }

    /// The job and its trace share a disk.
    Outcome trace_on_disk(const std::string& size, const std::string& command) {
        Outcome outcome = in_own_mounts(fmt::format("mount -t tmpfs -o size={} none $PWD; cd $PWD; $IOSAGE run "
                                                    "--trace-dir t -- {}; rm -rf $TRACE; cp -r t $TRACE",
                                                    size, command));
        calls = calls_in(traces(), work.path());
        return outcome;
    }
};

TEST_F(SmallDisks, AJobThatNeedsMostOfItsDiskGetsIt) {
    const Outcome outcome = trace_on_disk("32m", build("heavy.c", {"-w"}) + " stream 3000000");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(sum("stream.dat", write, EventLayer::stdio), Sum(3000000, 30000000));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("small requests"), HasSubstr("summed up")));
    EXPECT_LT(trace_bytes(), MiB);
}

TEST_F(SmallDisks, TooManyFilesAreCountedByFolder) {
    EXPECT_THAT(trace_on_disk("16m", build("heavy.c", {"-w"}) + " files 50000").err, HasSubstr("together by folder"));
    EXPECT_EQ(sum("", write), Sum(50000, 500000));
    EXPECT_EQ(sum("", open).first, 50000);
    EXPECT_EQ(sum("", remove).first, 50000);
    EXPECT_THAT(patterns(), AllOf(Contains("metadata_intensity"), Not(Contains("throughput_utilization"))));
    EXPECT_LT(trace_bytes(), 3 * MiB / 2);
}

TEST_F(SmallDisks, WhatFindsNoRoomAtAllIsCounted) {
    EXPECT_EQ(trace_on_disk("1m", build("heavy.c", {"-w"}) + " children 800").status, 0);
    EXPECT_GT(missing_calls(), 0);
    EXPECT_EQ(sum("", write).first + missing_calls(), 800);
    EXPECT_FALSE(diagnosis().at("job").at("complete").flag());
    EXPECT_LT(trace_bytes(), 150 * KiB);
}

TEST_F(SmallDisks, AThousandThreadsLeaveTheJobItsSharedMemory) {
    const Outcome outcome =
        in_own_mounts("mount -t tmpfs -o size=64m none /dev/shm; $IOSAGE run --trace-dir $TRACE -- " +
                      build("crowd.c") + " 1000 10 'fallocate -l 60M /dev/shm/own'; ls /dev/shm");
    EXPECT_EQ(outcome.out, "own\n") << outcome.err;
    calls = calls_in(traces(), work.path());
    EXPECT_EQ(sum("crowd.dat", write), Sum(10000, 10000));
    EXPECT_TRUE(diagnosis().at("job").at("complete").flag());
}

TEST_F(SmallDisks, WithoutSharedMemoryNoCallIsLost) {
    const Outcome outcome =
        in_own_mounts("mount -t tmpfs -o size=4k none /dev/shm; $IOSAGE run --trace-dir $TRACE -- " + build("crowd.c") +
                      " 4 30000 true");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    calls = calls_in(traces(), work.path());
    EXPECT_EQ(sum("crowd.dat", write), Sum(120000, 120000));
    EXPECT_TRUE(diagnosis().at("job").at("complete").flag());
}

} // namespace
} // namespace iosage::testing::budget_test
