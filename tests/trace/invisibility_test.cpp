#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/child_process.h"
#include "base/environment.h"
#include "base/input_file.h"
#include "trace/tracing.h"

namespace iosage::testing::invisibility_test {
namespace {

using enum Operation;
using Words = std::vector<std::string>;

class Invisible : public Tracing {
protected:
    [[nodiscard]] std::int64_t size_of(const std::string& name) const { return std::ssize(read_file(work / name)); }

    void expect_same_results_of_races(int turns) {
        const Words command{build("races.c", {"-O1", "-w"}), std::to_string(turns)};
        const std::string right = fmt::format("{} turns, 0 failures\n", turns);
        ASSERT_EQ(run_plain(command).out, right);
        // The budget bounds the disk and the memory of the long run, and has it race the sums too.
        ASSERT_EQ(trace(command, {}, {"IOSAGE_TRACE_BUDGET=10000000"}).out, right);
        EXPECT_TRUE(read_file(work / "log") == read_file(plain / "log"));
        EXPECT_EQ(sum("log", write).second, size_of("log"));
        const std::string counts = read_file(work / "counts.txt");
        const auto count = [&](std::size_t index) { return parse_integer(split_words(counts).at(index)).value(); };
        EXPECT_EQ(sum("steady", write).first, count(0));
        EXPECT_EQ(sum("ticks", write).first, count(1));
        EXPECT_LE(missing_calls(), count(2));
        expect_recorded_or_counted("jumpy");
        EXPECT_TRUE(diagnosis().at("job").at("complete").flag());
    }

    /// Each write to the file is of one byte.
    void expect_recorded_or_counted(const std::string& file) {
        EXPECT_LE(sum(file, write).first, size_of(file));
        EXPECT_GE(sum(file, write).first + missing_calls(), size_of(file));
    }

    /// Runs a part of interruptions.c. Lazy binding alone would overflow its small stacks.
    Outcome expect_exact_result(const std::string& way) {
        const Words command{build("interruptions.c", {"-w", "-Wl,-z,now"}), way};
        EXPECT_EQ(run_plain(command).status, 0);
        Outcome outcome = trace(command);
        EXPECT_EQ(outcome.status, 0) << way;
        EXPECT_EQ(sum("result.dat", write), Sum(20000, 160000)) << way;
        EXPECT_EQ(sum("draft.dat", rename).first, 1) << way;
        return outcome;
    }
};

TEST_F(Invisible, RacesOfDescriptorsSignalsAndForksEndAsUntraced) {
    expect_same_results_of_races(100'000);
}

using SlowInvisible = Invisible;

TEST_F(SlowInvisible, TenMillionTurnsOfRacesEndAsUntraced) {
    if (!environment_variable("IOSAGE_TEST_SLOW")) {
        GTEST_SKIP() << "IOSAGE_TEST_SLOW is not set";
    }
    expect_same_results_of_races(10'000'000);
}

TEST_F(Invisible, TracingGoesOnAfterJumpsOutOfAHandler) {
    EXPECT_THAT(expect_exact_result("jump").err, HasSubstr("never returned"));
    expect_recorded_or_counted("busy.dat");
    EXPECT_LE(missing_calls(), 300);
}

TEST_F(Invisible, TracingGoesOnAfterThreadsAreCancelled) {
    expect_exact_result("cancel");
    expect_recorded_or_counted("busy.dat");
    EXPECT_LE(missing_calls(), 100);
}

TEST_F(Invisible, AChildOfAHandlerLeavesItsParentsRecordsAlone) {
    const std::string out = expect_exact_result("fork").out;
    std::erase_if(calls,
                  [&](const SeenCall& call) { return call.process.id != parse_integer(split_words(out).at(0)); });
    EXPECT_EQ(sum("busy.txt", write, EventLayer::stdio).first, parse_integer(split_words(out).at(1)));
    EXPECT_EQ(warnings(), "");
}

TEST_F(Invisible, AKibibyteOfStackIsEnough) {
    for (const std::string way : {"thread", "fibre", "handler"}) {
        expect_exact_result(way);
        EXPECT_THAT(report_on_slow_storage(), HasSubstr("Where: write_result")) << way;
    }
}

TEST_F(Invisible, AFibreMayHaveNoCaller) {
    expect_exact_result("rootless-fibre");
}

TEST_F(Invisible, ThreadSanitizerFindsNoRaceInTheTracer) {
    const Words command{build("crowd.c", {"-fsanitize=thread"}), "3", "20000", "true"};
    if (run_plain(command).status != 0) {
        GTEST_SKIP() << "ThreadSanitizer does not run here";
    }
    const Outcome outcome = trace(command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(sum("crowd.dat", write).first, 60000);
}

TEST_F(Invisible, TheFirstProcessOfAContainerGetsNoChild) {
    const Words container{"unshare", "--map-root-user", "--pid", "--fork"};
    if (run_plain(container + Words{"true"}).status != 0) {
        GTEST_SKIP() << "no container can be made here";
    }
    EXPECT_EQ(trace(container + Words{build("habits.c"), "wait-for-all"}).status, 0);
    EXPECT_EQ(sum("out.txt", write, EventLayer::stdio).first, 500000);
}

TEST_F(Invisible, TheLoaderFindsWhatItWouldFindUntraced) {
    // All that the library names, whether it exports or hooks them.
    const std::string names = run_command({"strings", component_path("libiosage_trace.so")}).out;
    Words command{build("probe.c", {"-ldl"}), "libm.so.6", "MPI_File_open"};
    for (const std::string_view name : split(names, '\n')) {
        if (!name.starts_with("_Z") &&
            std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; })) {
            command.emplace_back(name);
        }
    }
    ASSERT_THAT(command, ::testing::IsSupersetOf({"pwrite64", "PMPI_File_write_at_c", "__xstat", "io_setup"}));
    const Outcome untraced = run_plain(command);
    ASSERT_EQ(untraced.status, 0);
    EXPECT_EQ(trace(command).out, untraced.out);
}

TEST_F(Invisible, TheLoaderKnowsItsCallerAndOldVersionsStayOld) {
    std::filesystem::rename(build("loading.c", {"-DPLUG_IN", "-shared", "-fPIC"}), tools / "libplug-in.so");
    const std::string program = build("loading.c", {"-ldl", "-Wl,--enable-new-dtags,-rpath,$ORIGIN"});
    EXPECT_EQ(run_plain({program}).out, "42\n1\n1\n");
    EXPECT_EQ(trace({program}).out, "42\n1\n1\n");
}

} // namespace
} // namespace iosage::testing::invisibility_test
