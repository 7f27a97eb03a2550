// The real program meets small files that would take gigabytes, or overflow the stack.
#include <fmt/format.h>

#include <filesystem>
#include <numeric>

#include "base/limits.h"
#include "base/text.h"
#include "common/checks.h"
#include "common/files.h"
#include "common/job_builder.h"
#include "common/program.h"

namespace iosage::testing::refusals_test {
namespace {

using Commands = std::vector<std::string>;

// AddressSanitizer reserves terabytes of address space, and is slow.
#ifdef __SANITIZE_ADDRESS__
constexpr const char* capped = "exec \"$@\"";
#else
constexpr const char* capped = "ulimit -v 524288 && ulimit -t 20 && exec \"$@\"";
#endif

std::string repeated(std::string_view piece, std::size_t count) {
    std::string text;
    for (std::string doubled(piece); count > 0; count /= 2, doubled += count > 0 ? doubled : "") {
        text += count % 2 == 1 ? doubled : "";
    }
    return text;
}

/// Streams that inflate to 2 GiB.
std::string gzip_bomb(const std::string& start, std::string_view filler) {
    return gzip(start) + repeated(gzip(repeated(filler, 4 * MiB / filler.size())), 512);
}

std::string tar_header(const std::string& name, std::uint64_t size) {
    Bytes fields;
    fields.text(name, 100).text("0000644", 8).text("0000000", 8).text("0000000", 8);
    fields.text(fmt::format("{:011o}", size), 12).text("00000000000", 12).text("        0", 109).text("ustar  ", 255);
    std::string header = fields.str();
    return header.replace(148, 7, fmt::format("{:06o}{}", std::accumulate(header.begin(), header.end(), 0), '\0'));
}

class UnderAMemoryCap : public ::testing::Test {
protected:
    /// "@" stands for the input.
    Outcome run(const std::string& command, const std::string& input) {
        const std::map<std::string_view, std::string> paths{
            {"@", input},
            {"LOG", example("stat-storm")},
            {"TRACE", source_path("examples/study/results/python/edge/1")},
            {"JOBS", source_path("tests/fuzz/seeds/table/jobs")}};
        std::vector<std::string> words{"sh", "-c", capped, "sh", program_path()};
        for (const std::string_view word : split_words(command)) {
            words.emplace_back(paths.contains(word) ? paths.at(word) : word);
        }
        // Each thread reserves address space for its stack and its heap.
        return run_command(words, {.environment = {"IOSAGE_THREADS=1"}, .folder = folder.path()});
    }

    /// With a status of 0, the program goes on without that part of its input.
    void expect(const Commands& commands, const std::string& name, const std::string& content, const char* cause,
                int status = 1) {
        folder.write(name, content);
        for (const std::string& command : commands) {
            const Outcome outcome = run(command, name);
            EXPECT_EQ(outcome.status, status) << command << " of " << name << ": " << outcome.err;
            EXPECT_THAT(outcome.err + outcome.out, AllOf(HasSubstr(cause), Not(HasSubstr("memory\n"))))
                << command << " of " << name;
        }
    }

    const Commands reading_logs{"diagnose @", "explore @", "dump @", "compare @ LOG", "workflow @", "export @"};
    const Commands reading_traces{"diagnose @", "explore @", "dump @",
                                  "workflow @", "export @",  "forecast train @ -o model.json"};
    const Commands reading_toml{"diagnose LOG --site @", "explore LOG --rules @", "train @ -o model.json",
                                "sweep @ -o runs"};
    const Commands reading_json{"diagnose LOG --model @", "forecast predict TRACE --model @"};
    const Commands reading_tables{"evaluate --data @", "fleet stats JOBS --sacct @"};
    TempFolder folder;
};

TEST_F(UnderAMemoryCap, ALogThatIsABombIsRefused) {
    const std::string log = read_file(example("stat-storm"));
    const std::string zeros(4 * MiB, '\0');
    expect(reading_logs, "job.darshan.gz", gzip_bomb(log, zeros), "400-fold");
    expect(reading_logs, "job.darshan.bz2",
           compress(log, Compression::bzip2) + repeated(compress(zeros, Compression::bzip2), 512), "400-fold");
    const std::string long_line = '#' + std::string(64 * KiB, ' ') + '\n';
    expect({"diagnose @", "explore @", "dump @", "workflow @"}, "job.txt.gz",
           gzip_bomb(read_file(source_path("examples/checkpoint-small-writes.txt")), long_line), "400-fold");
}

TEST_F(UnderAMemoryCap, ARegionThatIsABombIsRefused) {
    for (const Compression method : {Compression::zlib, Compression::bzip2}) {
        const std::string bomb = repeated(compress(std::string(4 * MiB, '\0'), method), 512);
        LogBuilder log = JobBuilder(1).on_rank(0, {.file = "/a"}).log();
        log.compression = method;
        log.slots[10] = {1, bomb, true};
        expect({"explore @", "export @"}, "dxt.darshan", log.build(), "400-fold", 0);
        log.slots[1] = {4, bomb, true};
        expect(reading_logs, "posix.darshan", log.build(), "400-fold");
    }
}

TEST_F(UnderAMemoryCap, ATraceThatIsABombIsRefused) {
    const auto seed = [](const std::string& path) { return read_file(source_path("tests/fuzz/seeds/" + path)); };
    const std::string blank_line = std::string(64 * KiB, ' ') + '\n';
    expect(reading_traces, "run.n.json.gz", gzip_bomb(seed("system-calls/calls-json"), blank_line), "400-fold");
    expect(reading_traces, "calls.gz",
           gzip_bomb(read_file(source_path("examples/study/results/python/edge/1/tracer/14613_140268566226624")),
                     blank_line),
           "400-fold");
    expect(reading_traces, "own.gz", gzip_bomb(seed("iotrace/small-script"), blank_line), "400-fold");
    expect(reading_traces, "job.pfw.gz", gzip_bomb(seed("dftracer/hashed-names"), blank_line), "400-fold", 0);
}

TEST_F(UnderAMemoryCap, AnArchiveThatIsABombIsRefused) {
    for (const std::string member : {"job.darshan", "other.bin"}) {
        expect({"fleet scan @ --store fleet.db"}, member + ".tar.gz",
               gzip_bomb(tar_header(member, 1000 * MiB), std::string(1, '\0')), "400-fold");
    }
}

TEST_F(UnderAMemoryCap, DeepNestingIsRefused) {
    constexpr std::size_t levels = 200'000;
    expect(reading_json, "deep.json", repeated("[", levels), "deeper than the limit of 64");
    expect({"workflow @"}, "flow.json", R"({"schemaVersion": "1.5", "workflow": {"tasks": )" + repeated("[", levels),
           "deeper than the limit of 64");
    expect(reading_toml, "key.toml", repeated("a.", levels) + "b = 1\n", "deeper than the limit of 64");
    expect(reading_toml, "table.toml", '[' + repeated("'a'.", levels) + "b]\n", "deeper than the limit of 64");
    expect(reading_toml, "lists.toml", "a = " + repeated("[", 100) + repeated("]", 100), "deeper than the limit of 64");
    expect(reading_toml, "open.toml", "a = " + repeated("[", levels), "maximum nested value depth");
    expect({"explore LOG --where " + repeated("(", 50'000)}, "unused", "", "longer than 2000", 2);
}

TEST_F(UnderAMemoryCap, ADeeplyNestedJobFileIsLeftOutWithANote) {
    for (const auto& [name, opening] : {std::pair("a.json", "["),
                                        {"a.toml", "a."},
                                        {"a.yaml", "- "},
                                        {"a.xml", "<a>"},
                                        {"controlDict", "a{"},
                                        {"a.sh", "$("}}) {
        expect({"diagnose LOG --job-files @"}, name, repeated(opening, 200'000), "deeper than the limit", 0);
    }
}

TEST_F(UnderAMemoryCap, AScriptOfManyCommandsWithVariablesIsRead) {
    for (const std::size_t commands : {1500, 50'000}) {
        expect({"diagnose LOG --job-files @"}, "job.sh", "#!/bin/bash\nA=./a\n" + repeated("srun $A $B $C\n", commands),
               "4 processes", 0);
    }
}

TEST_F(UnderAMemoryCap, AnEndlessLineIsRefused) {
    const std::string line(3 * limits::line_bytes, 'x');
    const char* const cause = "longer than the limit of 1 MiB";
    expect({"diagnose @", "explore @", "dump @"}, "job.txt", "# darshan log version: 3.41\n# exe: " + line, cause);
    expect({"workflow @"}, "trace.txt", read_file(source_path("tests/fuzz/seeds/workflow/nextflow")) + line, cause);
    expect(reading_toml, "line.toml", line, cause);
    expect(reading_tables, "line.csv", line, cause);
}

TEST_F(UnderAMemoryCap, TooManyValuesAreRefused) {
    expect(reading_json, "wide.json", '[' + repeated("0,", limits::document_values) + "0]", "20,000,000 values");
    // Each row is sound, as it names a log that exists.
    folder.write("1", "");
    expect(reading_tables, "padded.csv", "file,JobID,NNodes,labels" + repeated(",", 9000) + repeated("\n1,1", 100'000),
           "far fewer cells");
    expect({"diagnose LOG --site @"}, "key.toml", repeated("k", 100'000) + "=[" + repeated("0,", 100'000) + ']',
           "unknown");
}

TEST_F(UnderAMemoryCap, AnOversizedFileIsRefusedUnread) {
    std::filesystem::resize_file(folder.write("holes.toml", ""), limits::document_bytes + 1);
    for (const Commands& commands : {reading_toml, reading_json, reading_tables}) {
        for (const std::string& command : commands) {
            EXPECT_THAT(run(command, "holes.toml").err, HasSubstr("larger than the limit of 1 GiB")) << command;
        }
    }
    EXPECT_THAT(run("diagnose LOG --job-files @", "holes.toml").err, HasSubstr("at most 4 MiB"));
}

TEST_F(UnderAMemoryCap, RanksCostNoMemoryUnlessTheyHaveRecords) {
    for (const std::int64_t ranks : {std::int64_t{1'000'000}, limits::processes}) {
        JobBuilder job(ranks);
        job.shared({.file = "/scratch/all", .size = 512, .count = 5000}).on_rank(ranks - 1, {.file = "/scratch/last"});
        expect({"diagnose @", "explore @"}, "job.darshan", job.log().build(), format_count(ranks, "process").c_str(),
               0);
    }
}

} // namespace
} // namespace iosage::testing::refusals_test
