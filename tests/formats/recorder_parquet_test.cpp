#include <algorithm>
#include <filesystem>
#include <map>

#include "base/input_file.h"
#include "base/limits.h"
#include "common/checks.h"
#include "common/recorder_traces.h"
#include "formats/recorder/parquet_process.h"
#include "formats/recorder/trace.h"
#include "formats/source.h"

namespace iosage::testing::recorder_parquet_test {
namespace {

using namespace formats;

class RecorderParquet : public ::testing::Test {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(recorder::parquet_program())) {
            GTEST_SKIP() << "Arrow is not installed; run scripts/setup parquet";
        }
    }
};

TEST_F(RecorderParquet, Cm1GivesItsReferenceFacts) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Recording recording = read_recording(outside_data("traces/recorder/cm1-parquet"));
    struct Sums {
        std::int64_t calls = 0;
        std::int64_t bytes = 0;
        double seconds = 0;
    };
    std::map<Operation, Sums> sums;
    std::map<std::int64_t, double> rank_seconds;
    double open_seconds = 0;
    Nanoseconds first = limits::longest_time;
    Nanoseconds last = 0;
    for (const RecordedCall& call : recording.calls) {
        Sums& sum = sums[is_transfer(call.operation) ? call.operation : Operation::other];
        ++sum.calls;
        sum.bytes += call.size;
        sum.seconds += to_seconds(call.duration);
        rank_seconds[call.rank] += to_seconds(call.duration);
        open_seconds += call.operation == Operation::open ? to_seconds(call.duration) : 0;
        first = std::min(first, call.start);
        last = std::max(last, call.start + call.duration);
    }
    EXPECT_EQ(recording.reports.size(), 8);
    EXPECT_EQ(recording.calls.size(), 27'463);
    EXPECT_EQ(recording.entries.processes.size(), 1280);
    EXPECT_EQ(recording.entries.files.size() - 1, 775);
    EXPECT_EQ(sums[Operation::read].calls, 1282);
    EXPECT_EQ(sums[Operation::write].calls, 2303);
    EXPECT_EQ(sums[Operation::read].bytes, 21'508'390'912);
    EXPECT_EQ(sums[Operation::write].bytes, 1'230'852'944);
    EXPECT_EQ(sums[Operation::other].bytes, 0);
    EXPECT_NEAR(sums[Operation::read].seconds, 0.039596, 1e-6);
    EXPECT_NEAR(sums[Operation::write].seconds, 0.579398, 1e-6);
    EXPECT_NEAR(sums[Operation::other].seconds, 96.475369, 1e-6);
    EXPECT_NEAR(open_seconds, 96.176, 1e-3);
    EXPECT_NEAR(std::ranges::max_element(rank_seconds, {}, [](auto entry) { return entry.second; })->second, 4.1151,
                1e-6);
    EXPECT_NEAR(to_seconds(last - first), 667.809, 1e-3);
}

TEST_F(RecorderParquet, AgreesWithTheRawTrace) {
    const Recording parquet = read_recording(recorder_example("fpp-posix-parquet"));
    const Recording raw = read_recording(recorder_example("fpp-posix"));
    EXPECT_FALSE(parquet.info.has_offsets);
    EXPECT_TRUE(parquet.info.has_requested_sizes);
    EXPECT_THAT(parquet.reports.at(1).warnings, ElementsAre(HasSubstr("sizes of readv and writev")));
    ASSERT_EQ(parquet.calls.size(), raw.calls.size());
    for (std::size_t index = 0; index < raw.calls.size(); ++index) {
        const RecordedCall& call = parquet.calls[index];
        const RecordedCall& original = raw.calls[index];
        EXPECT_EQ(std::tie(call.rank, call.name, call.layer, call.file),
                  std::tie(original.rank, original.name, original.layer, original.file));
        EXPECT_EQ(call.size, call.name == "writev" ? 0 : original.size);
        EXPECT_NEAR(call.duration, original.duration, 10);
        EXPECT_EQ(call.start + call.duration / 2, (original.start + original.duration / 2) / 100 * 100);
    }
}

TEST_F(RecorderParquet, OddRowsAreRepairedOrCounted) {
    const Recording recording = read_recording(source_path("tests/formats/data/odd-rows.parquet"));
    ASSERT_EQ(recording.calls.size(), 7 + 5000);
    EXPECT_EQ(recording.reports.at(0).bad_lines, 3);
    EXPECT_THAT(recording.reports.at(0).first_bad_line, HasSubstr("odd-rows.parquet:6: "));
    EXPECT_TRUE(recording.is_within_limits());
    EXPECT_EQ(recording.calls[0].start, 1'750'000'000);
    EXPECT_THAT((std::vector{recording.calls[2].file, recording.calls[3].file, recording.calls[4].file}), Each(""));
    EXPECT_EQ(recording.calls[5].layer, EventLayer::mpi);
    ASSERT_EQ(recording.entries.processes.size(), 2);
    EXPECT_EQ(recording.entries.processes[0].node, "n1");
    EXPECT_EQ(recording.entries.processes[0].application, "sim");
    EXPECT_EQ(recording.entries.processes[1].application, "post");
}

TEST_F(RecorderParquet, ACutFileCostsOnlyItsPart) {
    TempFolder folder;
    copy_recorder_example("fpp-posix-parquet", folder);
    std::filesystem::resize_file(folder / "part.0.parquet", 5000);
    const Recording recording = read_recording(folder.path());
    EXPECT_THAT(recording.cut_parts(), ElementsAre(0));
    EXPECT_THAT(recording.reports[0].warnings, ElementsAre(HasSubstr("part.0.parquet: cannot read this Parquet file")));
    EXPECT_EQ(recording.calls.size(), 702);
}

TEST_F(RecorderParquet, DamagedFilesGiveEventsWithinTheLimits) {
    const std::string whole = read_file(recorder_example("fpp-posix-parquet/part.0.parquet"));
    TempFolder folder;
    folder.write("0.parquet", whole);
    for (std::size_t copy = 1; copy < 30; ++copy) {
        std::string bytes = whole;
        bytes[copy * whole.size() / 30] ^= '\x7F';
        folder.write(std::to_string(copy) + ".parquet", bytes);
    }
    const Recording recording = read_recording(folder.path());
    EXPECT_TRUE(recording.is_within_limits());
    EXPECT_THAT(recording.cut_parts(), AllOf(Not(IsEmpty()), Not(Contains(0))));
}

TEST(RecorderParquetRefusal, RecordersOwnSchemaIsNamed) {
    const std::string path = source_path("tests/formats/data/recorder2parquet.parquet");
    EXPECT_TRUE(is_recorder_trace(path));
    const Error error = error_of([&] { formats::Source::open(path); });
    EXPECT_EQ(error.kind(), ErrorKind::unsupported);
    EXPECT_THAT(error.cause(), HasSubstr("Recorder's own recorder2parquet"));
}

TEST(RecorderParquetRefusal, WithoutAWorkingReaderItSaysHowToBuildOne) {
    const std::string path = recorder_example("fpp-posix-parquet");
    TempFolder folder;
    EXPECT_THAT(error_of([&] { recorder::open_parquet_trace_with(path, folder / "absent"); }).help(),
                HasSubstr("scripts/setup parquet"));

    const std::string broken = folder.write("broken", "#!/bin/sh\nexit 127\n");
    std::filesystem::permissions(broken, std::filesystem::perms::owner_all);
    const auto trace = recorder::open_parquet_trace_with(path, broken);
    Catalogue catalogue;
    EXPECT_THAT(error_of([&] { trace->read_part(0, catalogue, [](auto) {}); }).cause(),
                HasSubstr("lacks its libraries"));
}

} // namespace
} // namespace iosage::testing::recorder_parquet_test
