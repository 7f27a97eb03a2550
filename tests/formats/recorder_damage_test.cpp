#include <filesystem>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/log_builder.h"
#include "common/property.h"
#include "common/recorder_traces.h"
#include "formats/source.h"

namespace iosage::testing::recorder_damage_test {
namespace {

using namespace formats;

std::string words(const std::vector<std::int64_t>& numbers) {
    Bytes bytes;
    for (const std::int64_t number : numbers) {
        bytes.integer(number, 4);
    }
    return bytes.str();
}

void cut(const std::string& path, std::size_t bytes) {
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - bytes);
}

/// Rank 1 of a trace whose files are not compressed, with this grammar and these timestamps.
Recording with_grammar(const std::vector<std::int64_t>& grammar, const std::vector<std::int64_t>& times = {1, 2}) {
    TempFolder folder;
    copy_recorder_example("v2.4-fpp-posix", folder);
    folder.write("1.cfg", words(grammar));
    folder.write("1.ts", words(times));
    return read_recording(folder.path());
}

void expect_refused(const Recording& recording, const std::string& cause) {
    EXPECT_THAT(recording.cut_parts(), ElementsAre(1));
    EXPECT_THAT(recording.reports.at(1).warnings, ElementsAre(HasSubstr(cause)));
    EXPECT_THAT(recording.of_rank(1), IsEmpty());
    EXPECT_THAT(recording.of_rank(2), Not(IsEmpty()));
}

TEST(RecorderDamage, ABadGrammarCostsOnlyItsRank) {
    constexpr std::int64_t most = INT32_MAX;
    expect_refused(with_grammar({2, -1, 1, -2, 1, -2, 2, 0, 1, -1, 1}), "contains itself");
    expect_refused(with_grammar({3, -1, 1, -2, most, -2, 1, -3, most, -3, 1, 0, most}), "decompression bomb");
    expect_refused(with_grammar({1, -1, 1, -7, 1}), "lacks rule -7");
    expect_refused(with_grammar({1, -1, 1, 9999, 1}), "uses call 9999");
    expect_refused(with_grammar({1, -1, most}), "ends within the grammar");
    expect_refused(with_grammar({1, -1, 1, 0, 1}, {1, 2, 3, 4}), "times for 2 calls, but its grammar has 1");
}

TEST(RecorderDamage, AGrammarOfAnotherLengthThanTheStatedOneIsNotExpanded) {
    TempFolder folder;
    copy_recorder_example("fpp-posix-unmerged", folder);
    const std::string grammar = words({1, -1, 1, 0, 2'000'000'000});
    const std::string packed = compress(grammar, Compression::zlib);
    folder.write("1.cfg", Bytes().integer(std::ssize(packed)).integer(std::ssize(grammar)).str() + packed);
    expect_refused(read_recording(folder.path()), "times for 351 calls, but its grammar has 2000000000");
}

TEST(RecorderDamage, EmptyAndDeepRulesCostNoTimePerCall) {
    constexpr std::int64_t depth = 50'000;
    constexpr std::int64_t calls = 50'000;
    std::vector<std::int64_t> grammar{depth + 2, -1, 1, -3, calls, -2, 0};
    for (std::int64_t rule = -3; rule > -3 - depth; --rule) {
        grammar.insert(grammar.end(), {rule, 2, -2, INT32_MAX, rule == -2 - depth ? 0 : rule - 1, 1});
    }
    const Recording recording = with_grammar(grammar, std::vector<std::int64_t>(2 * calls, 1));
    EXPECT_EQ(recording.of_rank(1).size(), calls);
    EXPECT_THAT(recording.cut_parts(), IsEmpty());
}

TEST(RecorderDamage, AShortStepBackDiffersFromALongPause) {
    const std::vector<RecordedCall> calls =
        with_grammar({1, -1, 1, 0, 3}, {100, 110, -40, 5, 3'000'000'000, 3'000'000'001}).of_rank(1);
    ASSERT_EQ(calls.size(), 3);
    EXPECT_EQ(calls[1].start, 6000);
    EXPECT_EQ(calls[1].duration, 4500);
    EXPECT_EQ(calls[2].start, 300'000'006'000);
}

TEST(RecorderDamage, MissingAndCutRanksGiveWhatThereIs) {
    const Recording whole = read_recording(recorder_example("v2.3-fpp-posix"));
    TempFolder folder;
    copy_recorder_example("v2.3-fpp-posix", folder);
    std::filesystem::remove(folder / "0.ts");
    cut(folder / "2.ts", 10 * 8 - 3);
    cut(folder / "3.cst", 1);
    const Recording recording = read_recording(folder.path());
    EXPECT_THAT(recording.cut_parts(), ElementsAre(0, 2, 3));
    EXPECT_THAT(recording.reports[0].warnings, ElementsAre(HasSubstr("0.ts is missing")));
    EXPECT_EQ(recording.of_rank(1), whole.of_rank(1));
    std::vector<RecordedCall> kept = whole.of_rank(2);
    kept.resize(kept.size() - 10);
    EXPECT_EQ(recording.of_rank(2), kept);
}

TEST(RecorderDamage, CutCompressedTimestampsKeepTheirStart) {
    TempFolder folder;
    copy_recorder_example("fpp-posix", folder);
    cut(folder / "recorder.ts", 200);
    const Recording recording = read_recording(folder.path());
    EXPECT_THAT(recording.cut_parts(), ElementsAre(3));
    std::vector<RecordedCall> kept = read_recording(recorder_example("fpp-posix")).calls;
    EXPECT_GT(recording.calls.size(), kept.size() - 200);
    EXPECT_LT(recording.calls.size(), kept.size());
    kept.resize(recording.calls.size());
    EXPECT_EQ(recording.calls, kept);
}

TEST(RecorderDamage, WithoutWhatAllRanksShareTheTraceIsRefused) {
    for (const std::string file : {"recorder.mt", "recorder.cst", "recorder.ts", "ug.cfg", "ug.mt"}) {
        TempFolder folder;
        copy_recorder_example("shared-mpiio", folder);
        std::filesystem::remove(folder / file);
        const Error error = error_of([&] { formats::Source::open(folder.path()); });
        EXPECT_EQ(error.cause(), file + " is missing");
        EXPECT_THAT(error.help(), HasSubstr("copy the whole trace again"));
    }
}

TEST(RecorderDamage, OldAndFutureFormatsAreRefusedByName) {
    TempFolder folder;
    folder.write("old/0.itf", "");
    folder.write("old/0.mt", "");
    EXPECT_TRUE(is_recorder_trace(folder / "old"));
    const Error old = error_of([&] { formats::Source::open(folder / "old"); });
    EXPECT_EQ(old.kind(), ErrorKind::unsupported);
    EXPECT_THAT(old.cause(), HasSubstr("Recorder 2.2 or older"));

    const std::string future = folder.write("recorder.dat", "RECORDER" + words({2, 0}));
    EXPECT_THAT(error_of([&] { formats::Source::open(future); }).cause(), HasSubstr("version 2"));
}

PROPERTY(RecorderDamage, AnyDamageGivesAnErrorOrEventsWithinTheLimits) {
    const auto position = [](std::size_t size) {
        return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, size));
    };
    for (const std::string name : {"v2.3-fpp-posix", "v2.4-shared-mpiio", "fpp-posix-unmerged", "shared-mpiio-patterns",
                                   "converted-dat-shared-mpiio", "shared-mpiio-patterns/_text"}) {
        TempFolder folder;
        copy_recorder_example(name, folder);
        const std::vector<std::string> files = files_below(folder.path(), "");
        const std::string& file = files[position(files.size())];
        std::string bytes = read_file(file);
        // Headers and lists of sizes come first.
        const std::size_t reach = *rc::gen::arbitrary<bool>() ? bytes.size() : std::min<std::size_t>(bytes.size(), 64);
        for (std::size_t changes = position(4); changes > 0; --changes) {
            bytes[position(reach)] = static_cast<char>(position(256));
        }
        bytes.resize(position(3) == 0 ? position(reach) : bytes.size());
        folder.write(std::string(base_name(file)), bytes);
        try {
            RC_ASSERT(read_recording(folder.path()).is_within_limits());
        } catch (const Error& error) {
            RC_ASSERT(error.subject().starts_with(folder.path()));
            RC_ASSERT(!error.help().empty());
        }
    }
}

} // namespace
} // namespace iosage::testing::recorder_damage_test
