#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "base/input_file.h"
#include "core/summarise/profile_builder.h"
#include "trace/preload/iotrace.h"
#include "trace/tracing.h"

namespace iosage::testing::iotrace_test {
namespace {

using namespace formats;
using namespace std::string_literals;
using iotrace::FrameKind;

/// Written byte by byte from docs/trace-format.md, so that these tests also hold version 1 still.
std::string frame(FrameKind kind, int process, const std::string& content, int position = 0) {
    const auto word = [](std::uint64_t value, int bytes) {
        std::string text;
        for (int index = 0; index < bytes; ++index) {
            text += static_cast<char>(value >> (8 * index));
        }
        return text;
    };
    return "\x89IOT\1"s + static_cast<char>(kind) + word(0, 2) + word(content.size(), 4) + word(process, 4) +
           word(process, 8) + word(position, 8) + content + word(content.size() ^ 0xE0F7A11E, 4);
}

std::string fields(FrameKind kind, int process, std::string text) {
    std::replace(text.begin(), text.end(), ' ', '\0');
    return frame(kind, process, text + '\0');
}

/// Thread 9, function 0 is write, slot 1 is /d/f; 100 bytes at 50 on descriptor 3, from 10 ns for 5 ns.
const std::string first_write = "\0\x09"s + "\1\0\0\5write"s + "\2\1\0\4/d/f"s + "\x9f\0\x14\5\1\6\x64\x64"s;
/// The same again, 1 ns later and right behind.
const std::string next_write = "\x88\0\2\5"s;

std::string process(int id, const std::string& more = "", int start = 0, int end = 1000) {
    return fields(FrameKind::process, id,
                  fmt::format("time={} clock=0 node=n program=/bin/app command=app {}", start, more)) +
           frame(FrameKind::records, id, first_write + next_write) +
           fields(FrameKind::exit, id, fmt::format("time={} status=0", end));
}

Profile read(const std::string& bytes) {
    return read_bytes(bytes, "run.n.iotrace");
}

std::int64_t writes_in(const Profile& profile) {
    return profile.events.value_or(EventSummary()).writes;
}

TEST(OwnTrace, EachRunInAFolderIsExportedOnceWithAllItsNodes) {
    TempFolder folder;
    const std::string old = folder.write("traces/old.a.iotrace", process(7));
    const std::string first = folder.write("traces/new.a.iotrace", process(8));
    const std::string second = folder.write("traces/new.b.iotrace", process(9));
    folder.write("traces/._new.a.iotrace", "left by a copy from macOS");
    for (const std::vector<std::string>& inputs :
         {std::vector{folder / "traces"}, {folder / "traces", folder / "traces/."}, {old, first, second}}) {
        const Outcome outcome = run_iosage(std::vector<std::string>{"export"} + inputs);
        EXPECT_EQ(outcome.err, "");
        const Node calls = outcome.json();
        std::vector<std::string> sessions;
        for (const Node& call : calls.items()) {
            sessions.push_back(call.at("session_name").text());
        }
        EXPECT_THAT(sessions,
                    ElementsAre("traces_new", "traces_new", "traces_new", "traces_new", "traces_old", "traces_old"));
    }
}

TEST(OwnTrace, VersionOneReadsAsDocumented) {
    TempFolder folder;
    const Calls calls = calls_in(folder.write("run.n.iotrace", process(7, "rank=2")), folder.path());
    ASSERT_EQ(calls.size(), 2U);
    const SeenCall& last = calls[1];
    EXPECT_EQ(std::tuple(last.call.name, last.file, last.process.node, last.process.id, last.process.rank, last.thread),
              std::tuple("write", "/d/f", "n", 7, 2, 9));
    EXPECT_EQ(
        std::tuple(last.event.start, last.event.duration, last.event.offset, last.event.size, last.event.descriptor),
        std::tuple(16, 5, 150, 100, 3));
}

TEST(OwnTrace, ASumOfVersionTwoReadsAsDocumented) {
    // 100 consecutive writes to /d/f from 20 ns on, of 127 bytes in all, which reached byte 120 in 90 ns of calls.
    std::string sum = frame(FrameKind::records, 7, "\7\0\1\0\0\0\7\x64\x14\x64\x5a\x7f\x7f\x78"s,
                            static_cast<int>(first_write.size() + next_write.size()));
    sum[4] = 2;
    TempFolder folder;
    const Calls calls = calls_in(folder.write("run.n.iotrace", process(7) + sum), folder.path());
    ASSERT_EQ(calls.size(), 3U);
    const Event& event = calls[2].event;
    EXPECT_EQ(std::tuple(calls[2].call.name, calls[2].file, event.count, event.start, event.duration, event.size,
                         event.offset),
              std::tuple("write", "/d/f", 100, 20, 90, 127, 119));
    EXPECT_TRUE(event.traits.is_consecutive && !event.traits.is_misaligned);
}

TEST(OwnTrace, TheLossesOfAllNotesAddUp) {
    const Profile profile = read(process(7) + fields(FrameKind::note, 0, "time=1 kind=lost calls=1000") +
                                 fields(FrameKind::note, 0, "time=2 kind=lost calls=234"));
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("missing 1,234 calls")));
    EXPECT_TRUE(profile.is_cut_short);
}

TEST(OwnTrace, WhatWasSavedTwiceCountsOnceAndWhatFollowsAGapIsDropped) {
    const int length = static_cast<int>(first_write.size());
    const Profile twice = read(process(7) + frame(FrameKind::records, 7, next_write + next_write, length));
    EXPECT_EQ(writes_in(twice), 3);
    EXPECT_FALSE(twice.is_cut_short);
    const Profile gap = read(process(7) + frame(FrameKind::records, 7, next_write, length + 8));
    EXPECT_EQ(writes_in(gap), 2);
    EXPECT_TRUE(gap.is_cut_short);
}

TEST(OwnTrace, ATornFrameCostsOnlyItself) {
    const Profile profile = read(process(7) + frame(FrameKind::records, 8, first_write).substr(0, 40) + process(9));
    EXPECT_EQ(writes_in(profile), 4);
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("40 B of it were skipped")));
}

TEST(OwnTrace, AFrameMayLieAcrossTheEndOfWhatIsKeptInMemory) {
    TempFolder folder;
    const std::size_t kept = InputFile::open(folder.write("large", std::string(4 * MiB, ' '))).head().size();
    const std::string padding = frame(FrameKind{99}, 7, std::string(kept - process(7).size() - 50, ' '));
    EXPECT_EQ(writes_in(Source::open(folder.write("r.n.iotrace", process(7) + padding + process(8))).read_profile({})),
              4);
}

TEST(OwnTrace, AnEmptyOrNewerFileIsRefused) {
    EXPECT_EQ(error_of([] { read(""); }).kind(), ErrorKind::truncated);
    std::string newer = process(7);
    newer[4] = 3;
    EXPECT_EQ(error_of([&] { read(newer); }).kind(), ErrorKind::unsupported);
    EXPECT_EQ(writes_in(read(process(7) + frame(FrameKind{99}, 7, "later"))), 2);
}

TEST(OwnTrace, ProcessesInTurnAreOneAndThoseSideBySideAreNoRanks) {
    const Profile script = read(process(1, "", 0, 100) + process(2, "", 100, 200));
    EXPECT_EQ(script.job.processes, 1);
    const Profile workers = read(process(1) + process(2));
    EXPECT_EQ(workers.job.processes, 2);
    EXPECT_FALSE(workers.ranks_are_comparable);
    const Profile launched = read(process(1) + process(2, "rank=0") + process(3, "rank=1") + process(4, "rank=1"));
    EXPECT_EQ(launched.job.processes, 2);
    EXPECT_TRUE(launched.ranks_are_comparable);
}

TEST(OwnTrace, NodesJoinOnOneClockAndOfSeveralRunsTheNewestIsRead) {
    TempFolder folder;
    const auto node = [](const std::string& name, int rank, int clock, int busy) {
        return fields(FrameKind::run, 1, fmt::format("time=0 node={} clock={}", name, clock)) +
               process(7, fmt::format("rank={}", rank)) + fields(FrameKind::sample, 0, "time=0 cpu_all=0 cpu_busy=0") +
               fields(FrameKind::sample, 0, fmt::format("time=1000 cpu_all=100 cpu_busy={}", busy));
    };
    folder.write("old.a.iotrace", process(7));
    folder.write("new.a.iotrace", node("a", 0, 5000, 20));
    folder.write("new.b.example.iotrace", node("b.example", 1, 5500, 60));
    const Calls calls = calls_in(folder.path(), folder.path());
    ASSERT_EQ(calls.size(), 4U);
    EXPECT_EQ(calls[2].event.start - calls[0].event.start, 500);
    const Source source = Source::open(folder.path());
    EXPECT_THAT(source.trace()->info().warnings, ElementsAre(HasSubstr("this is new, the newest")));
    const ResourceUse& load = source.trace()->info().resources.at(0);
    EXPECT_NEAR(load.mean.front(), 0.2, 1e-9);
    EXPECT_NEAR(load.mean.at(64), 0.4, 1e-9);
    EXPECT_NEAR(load.most.at(64), 0.6, 1e-9);
}

TEST_F(Tracing, NoDamageToARealTraceCrashesItsReader) {
    const std::string program = build("names.c", {"-w"});
    trace({program});
    std::filesystem::remove_all(work / "d");
    trace({program}, {}, {"IOSAGE_TRACE_BUDGET=0"});
    // One run's calls, and the other's sums.
    const std::vector<std::string> files = files_below(traces(), ".iotrace");
    const std::string whole = read_file(files.at(0)) + read_file(files.at(1));
    std::mt19937 random(1);
    int readable = 0;
    for (int round = 0; round < 400; ++round) {
        std::string bytes = round % 4 == 0 ? whole.substr(0, random() % whole.size() + 1) : whole;
        for (int flip = 0; flip < round % 4 * 5; ++flip) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
        try {
            static_cast<void>(
                shipped().diagnose(Source(InputFile::from_bytes("t.iotrace", bytes)), {.with_exploration = true}));
            ++readable;
        } catch (const Error& error) {
            EXPECT_THAT(error.help(), Not(IsEmpty()));
        }
    }
    EXPECT_GT(readable, 200);
}

} // namespace
} // namespace iosage::testing::iotrace_test
