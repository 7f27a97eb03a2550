#include <fmt/format.h>

#include <map>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::reference_test {
namespace {

using namespace formats;
using Lines = std::vector<std::string>;

std::string unpacked(const std::string& path) {
    return path.ends_with(".xz") ? run_command({"xz", "-dc", path}).out : read_file(path);
}

std::string reference_of(const std::string& log, const std::string& ending) {
    return log.substr(0, log.rfind('.')) + ending;
}

/// darshan-parser drops the variances of POSIX version 3, and fails to swap three timers of big-endian logs up to it.
bool parser_is_wrong(const std::string& log, std::string_view line) {
    const bool is_up_to_version_3 =
        contains(log, "-3.0.") || (contains(log, "-3.1.") && !contains(log, "-3.1.7") && !contains(log, "-3.1.8"));
    if (contains(line, "\tPOSIX_F_VARIANCE_RANK_")) {
        return (is_up_to_version_3 && !contains(log, "-3.0.")) || log.ends_with("/sample.darshan");
    }
    return is_up_to_version_3 && contains(log, "ppc64") &&
           (contains(line, "POSIX_F_META_TIME") || contains(line, "POSIX_F_MAX_") ||
            (line.starts_with("total_POSIX_MAX_") && contains(line, "_TIME_SIZE")));
}

Lines counter_lines(const std::string& log, const std::string& text, bool totals) {
    Lines lines;
    for (const std::string_view line : split(text, '\n')) {
        const bool is_counter = totals ? line.starts_with("total_")
                                       : !line.starts_with('#') && contains(line, "\t") && !line.starts_with("APMPI") &&
                                             !line.starts_with("BG/Q");
        if (is_counter && !parser_is_wrong(log, line)) {
            lines.emplace_back(line);
        }
    }
    return lines;
}

/// The segments without the OST columns, and the lines that say whose they are.
Lines segment_lines(const std::string& text) {
    Lines lines;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with(" X_")) {
            lines.emplace_back(line.substr(0, 88));
        } else if (line.starts_with("# DXT, file_id") || line.starts_with("# DXT, rank") ||
                   line.starts_with("# DXT, write_count")) {
            lines.emplace_back(line);
        }
    }
    return lines;
}

Lines job_lines(const std::string& text) {
    Lines lines;
    for (const std::string_view line : split(std::string_view(text).substr(0, 20000), '\n')) {
        for (const std::string_view key : {"darshan log version", "uid", "jobid", "start_time", "end_time", "nprocs",
                                           "run time", "metadata", "mount entry"}) {
            if (line.starts_with(fmt::format("# {}:", key))) {
                lines.emplace_back(line);
            }
        }
    }
    std::sort(lines.begin(), lines.end());
    return lines;
}

void expect_same(const std::string& log, const Lines& ours, const Lines& theirs) {
    const auto [our, their] = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end());
    if (our != ours.end() || their != theirs.end()) {
        ADD_FAILURE() << log << "\n ours:   " << (our == ours.end() ? "(end)" : *our)
                      << "\n theirs: " << (their == theirs.end() ? "(end)" : *their);
    }
}

TEST(DarshanReference, EveryCounterEqualsTheParsers) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Lines logs = files_below(outside_data("darshan"), ".darshan");
    ASSERT_EQ(logs.size(), 95U);
    for (const std::string& log : logs) {
        const std::string ours = run_iosage({"dump", log}).out;
        const std::string theirs = unpacked(reference_of(log, ".base.txt.xz"));
        expect_same(log, counter_lines(log, ours, false), counter_lines(log, theirs, false));
        expect_same(log, job_lines(ours), job_lines(theirs));
    }
}

TEST(DarshanReference, EveryTotalEqualsTheParsers) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    for (const std::string& log : files_below(outside_data("darshan"), ".darshan")) {
        expect_same(log, counter_lines(log, run_iosage({"dump", "--total", log}).out, true),
                    counter_lines(log, unpacked(reference_of(log, ".total.txt")), true));
    }
}

TEST(DarshanReference, EverySegmentEqualsTheParsers) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Lines references = files_below(outside_data("darshan"), ".dxt.txt.xz");
    ASSERT_EQ(references.size(), 19U);
    for (const std::string& reference : references) {
        const std::string log = replace_all(reference, ".dxt.txt.xz", ".darshan");
        expect_same(log, segment_lines(run_iosage({"dump", "--dxt", log}).out), segment_lines(unpacked(reference)));
    }
}

TEST(DarshanReference, TheParsersTextGivesTheSameRecordsAndFindingsAsTheLog) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    for (const std::string& log : files_below(outside_data("darshan"), ".darshan")) {
        const std::string text = unpacked(reference_of(log, ".base.txt.xz"));
        expect_same(log, counter_lines(log, run_iosage({"dump", "-"}, {.input = text}).out, false),
                    counter_lines(log, text, false));
        EXPECT_EQ(finding_ids(shipped().diagnose(read_bytes(text)).diagnosis),
                  finding_ids(shipped().diagnose(log).diagnosis))
            << log;
    }
}

TEST(DarshanReference, TheCommittedExampleHasTheParsersTotals) {
    const std::string log = example("checkpoint-small-writes");
    const Lines theirs = counter_lines(log, read_file(reference_of(log, ".txt")), true);
    ASSERT_GT(theirs.size(), 100U);
    expect_same(log, counter_lines(log, run_iosage({"dump", "--total", log}).out, true), theirs);
}

} // namespace
} // namespace iosage::testing::reference_test
