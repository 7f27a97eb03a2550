#include <array>
#include <set>

#include "common/checks.h"
#include "common/recorder_traces.h"
#include "formats/recorder/rank_events.h"
#include "formats/source.h"

namespace iosage::testing::recorder_raw_test {
namespace {

using namespace formats;

struct Totals {
    std::int64_t calls = 0;
    std::int64_t ticks = 0;
    /// Reads, their bytes, writes, their bytes.
    std::array<std::int64_t, 4> transfers{};
};

/// POSIX stands for the storage layer.
Totals totals_of(const Recording& recording, EventLayer layer) {
    Totals totals;
    for (const RecordedCall& call : recording.calls) {
        if ((is_storage(call.layer) ? EventLayer::posix : call.layer) != layer) {
            continue;
        }
        ++totals.calls;
        totals.ticks += call.duration / 100;
        if (is_transfer(call.operation)) {
            const std::size_t first = call.operation == Operation::read ? 0 : 2;
            totals.transfers.at(first) += 1;
            totals.transfers.at(first + 1) += call.size;
        }
    }
    return totals;
}

std::vector<RecordedCall> without_times(std::vector<RecordedCall> calls) {
    for (RecordedCall& call : calls) {
        call.start = call.duration = 0;
    }
    return calls;
}

struct Reference {
    const char* trace;
    const char* format;
    std::int64_t posix_calls, mpiio_calls, mpi_calls;
    std::size_t absolute_paths, relative_paths;
    std::int64_t posix_ticks, mpiio_ticks;
};

// Worked out by a separate decoder.
constexpr auto references = std::to_array<Reference>({
    {"fpp-posix", "Recorder 2.5.0", 1405, 0, 0, 9, 0, 1'750'151, 0},
    {"converted-3.0-fpp-posix", "Recorder 3.0.0", 1405, 0, 0, 9, 0, 1'750'151, 0},
    {"fpp-posix-unmerged", "Recorder 2.5.0", 1405, 0, 0, 9, 0, 346'964, 0},
    {"v2.3-fpp-posix", "Recorder 2.3.3", 1401, 0, 12, 8, 5, 747'635, 0},
    {"v2.4-fpp-posix", "Recorder 2.4.0", 1401, 0, 12, 9, 0, 400'370, 0},
    {"shared-mpiio", "Recorder 2.5.0", 281, 276, 12, 2, 0, 374'331, 9'064'863},
    {"converted-dat-shared-mpiio", "Recorder 3.0.0", 281, 276, 12, 2, 0, 374'331, 9'064'863},
    {"shared-mpiio-patterns", "Recorder 2.5.0", 281, 276, 12, 2, 0, 252'407, 9'747'118},
    {"v2.4-shared-mpiio", "Recorder 2.4.0", 281, 276, 12, 2, 0, 279'192, 6'875'520},
});

TEST(RecorderRaw, EveryLayoutGivesItsReferenceCallsAndTimes) {
    for (const Reference& reference : references) {
        SCOPED_TRACE(reference.trace);
        const Recording recording = read_recording(recorder_example(reference.trace));
        EXPECT_EQ(recording.info.format, reference.format);
        EXPECT_EQ(recording.reports.size(), 4);
        EXPECT_THAT(recording.cut_parts(), IsEmpty());
        EXPECT_EQ(recording.calls.size(), reference.posix_calls + reference.mpiio_calls + reference.mpi_calls);
        EXPECT_EQ(totals_of(recording, EventLayer::posix).calls, reference.posix_calls);
        EXPECT_EQ(totals_of(recording, EventLayer::mpiio).calls, reference.mpiio_calls);
        EXPECT_EQ(totals_of(recording, EventLayer::mpi).calls, reference.mpi_calls);
        EXPECT_EQ(totals_of(recording, EventLayer::posix).ticks, reference.posix_ticks);
        EXPECT_EQ(totals_of(recording, EventLayer::mpiio).ticks, reference.mpiio_ticks);
    }
}

TEST(RecorderRaw, EveryLayoutGivesItsReferenceFilesAndBytes) {
    for (const Reference& reference : references) {
        SCOPED_TRACE(reference.trace);
        const Recording recording = read_recording(recorder_example(reference.trace));
        std::set<std::string> absolute;
        std::set<std::string> relative;
        for (const RecordedCall& call : recording.calls) {
            if (!call.file.empty()) {
                (call.file.starts_with('/') ? absolute : relative).insert(call.file);
            }
        }
        EXPECT_EQ(absolute.size(), reference.absolute_paths);
        EXPECT_EQ(relative.size(), reference.relative_paths);
        const auto posix = totals_of(recording, EventLayer::posix).transfers;
        if (reference.mpiio_calls == 0) {
            EXPECT_THAT(posix, ElementsAre(224, 2'674'000, 940, 20'073'472));
        } else {
            EXPECT_THAT(posix, ElementsAre(24, 8'404'992, 232, 8'593'408));
            EXPECT_EQ(totals_of(recording, EventLayer::mpiio).transfers, posix);
        }
    }
}

TEST(RecorderRaw, EqualsItsTextCallByCall) {
    for (const std::string name : {"fpp-posix", "shared-mpiio-patterns", "v2.4-shared-mpiio"}) {
        const Recording text = read_recording(recorder_example(name + "/_text"));
        EXPECT_TRUE(text.info.format.ends_with(" text"));
        EXPECT_EQ(read_recording(recorder_example(name)).calls, text.calls) << name;
    }
}

TEST(RecorderRaw, TheLaterLayoutsEqualTheTracesThatTheyWereMadeFrom) {
    EXPECT_EQ(read_recording(recorder_example("converted-3.0-fpp-posix")).calls,
              read_recording(recorder_example("fpp-posix")).calls);
    EXPECT_EQ(read_recording(recorder_example("converted-dat-shared-mpiio/recorder.dat")).calls,
              read_recording(recorder_example("shared-mpiio")).calls);
}

TEST(RecorderRaw, OffsetPatternsAreUndone) {
    EXPECT_EQ(without_times(read_recording(recorder_example("shared-mpiio-patterns")).calls),
              without_times(read_recording(recorder_example("shared-mpiio")).calls));
}

TEST(RecorderRaw, APatternCountsAmongTheRanksWithAsManySignatures) {
    using Counts = recorder::PerPatternFunction;
    const std::vector<std::optional<Counts>> counts{Counts{9, 1}, Counts{2, 1}, std::nullopt, Counts{2, 1}};
    const std::vector<Counts> ranks = recorder::pattern_ranks(counts);
    EXPECT_THAT((std::array{ranks[0][0], ranks[1][0], ranks[3][0]}), ElementsAre(0, 0, 2));
    EXPECT_THAT((std::array{ranks[0][1], ranks[1][1], ranks[3][1]}), ElementsAre(0, 1, 3));
}

TEST(RecorderRaw, MpiIoOffsetsAreThoseOfThePosixCallsWithin) {
    const std::vector<RecordedCall> calls = read_recording(recorder_example("shared-mpiio")).of_rank(1);
    int compared = 0;
    for (std::size_t index = 0; index + 1 < calls.size(); ++index) {
        const RecordedCall& call = calls[index];
        if (call.layer == EventLayer::mpiio && call.offset != unknown_offset) {
            const RecordedCall& inner = calls.at(index + (call.operation == Operation::seek ? 2 : 1));
            EXPECT_EQ(call.offset, inner.offset) << call;
            EXPECT_EQ(call.file, inner.file) << call;
            ++compared;
        }
    }
    EXPECT_EQ(compared, 8 + 50 + 2 + 1);
}

TEST(RecorderRaw, DescribesTheJobAndListsItsFiles) {
    const auto source = formats::Source::open(recorder_example("fpp-posix"));
    const Trace* trace = source.trace();
    EXPECT_EQ(trace->info().job.processes, 4);
    EXPECT_GT(trace->info().job.start_time, 1.7e9);
    EXPECT_TRUE(trace->info().has_requested_sizes);
    EXPECT_EQ(trace->files().size(), 5);
    EXPECT_NE(read_recording(recorder_example("fpp-posix-unmerged")).entries.threads.at(0).id, 0);
}

TEST(RecorderRaw, RecognisesEveryFormAndNothingElse) {
    for (const std::string name : {"fpp-posix", "fpp-posix/recorder.mt", "fpp-posix/_text", "fpp-posix/_text/2.txt",
                                   "converted-dat-shared-mpiio", "converted-dat-shared-mpiio/recorder.dat",
                                   "fpp-posix-parquet", "fpp-posix-parquet/part.1.parquet"}) {
        EXPECT_TRUE(is_recorder_trace(recorder_example(name))) << name;
    }
    TempFolder folder;
    for (const std::string& path :
         {folder.write("0.txt", "RECORDER notes\n"), folder.write("empty.parquet", ""), folder.path(),
          folder / "absent", example("stat-storm"), source_path("examples"), recorder_example("iodemo.c")}) {
        EXPECT_FALSE(is_recorder_trace(path)) << path;
    }
    EXPECT_EQ(error_of([&] { formats::Source::open(folder.path()); }).kind(), ErrorKind::not_found);
    EXPECT_EQ(error_of([&] { formats::Source::open(folder / "absent"); }).kind(), ErrorKind::io);
}

} // namespace
} // namespace iosage::testing::recorder_raw_test
