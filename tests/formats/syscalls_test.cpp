#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "base/calendar.h"
#include "common/checks.h"
#include "common/files.h"
#include "common/program.h"
#include "core/summarise/scan.h"
#include "export/records.h"
#include "formats/run_label.h"
#include "formats/source.h"

namespace iosage::testing::syscalls_test {
namespace {

using namespace formats;
using Lines = std::vector<std::string>;
using syscalls::CallRecord;
using syscalls::Sample;
using syscalls::SampleKind;

std::string run_folder(const std::string& run) {
    return source_path("examples/study/results/" + run);
}

struct Calls {
    /// Each "name path|new_path|file_path".
    Lines lines;
    std::vector<Nanoseconds> times;
    int transfers = 0;
    int with_path = 0;
    Lines warnings;
};

Calls calls_of(const std::string& path) {
    Calls calls;
    calls.warnings = exporting::read_all_records(*Source::open(path).trace(), [&](const CallRecord& record) {
        calls.lines.push_back(fmt::format("{} {}|{}|{}", record.name, record.path, record.new_path, record.file_path));
        calls.times.push_back(record.time);
        calls.transfers += syscalls::traits_of(record.name).moves_data ? 1 : 0;
        calls.with_path += syscalls::traits_of(record.name).moves_data && !record.file_path.empty() ? 1 : 0;
    });
    return calls;
}

std::vector<Sample> samples_of(const std::string& path, SampleKind kind) {
    std::vector<Sample> samples;
    exporting::read_samples(*Source::open(path).trace(), kind,
                            [&](const Sample& sample) { samples.push_back(sample); });
    return samples;
}

/// Each "name,descriptor,path,new_path,offset,size,result", one microsecond after the other.
std::string raw_log(const Lines& calls, const std::string& node = "n1", int first = 0) {
    std::string text;
    for (const std::string& call : calls) {
        const std::size_t comma = call.find(',');
        text += fmt::format("{},{},7,42,{}{}\n", call.substr(0, comma), 1'798'000'000'000'000'000 + 1000L * first++,
                            node, call.substr(comma));
    }
    return text;
}

TEST(SystemCalls, TheSamplesHaveTheirCountsAndPaths) {
    const std::vector<std::tuple<std::string, std::size_t, int, int>> runs{
        {"gromacs/water/1", 547, 114, 113}, {"gromacs/water/3", 537, 114, 113}, {"sqlite/inserts/1", 850, 681, 681},
        {"fio/bursts/1", 1456, 1411, 1158}, {"python/edge/1", 126, 54, 53},     {"python/edge/2", 125, 54, 53}};
    for (const auto& [run, events, transfers, with_path] : runs) {
        const Calls calls = calls_of(run_folder(run));
        EXPECT_EQ(std::tuple(calls.lines.size(), calls.transfers, calls.with_path),
                  std::tuple(events, transfers, with_path))
            << run;
        EXPECT_TRUE(std::ranges::is_sorted(calls.times)) << run;
    }
    const Calls edge = calls_of(run_folder("python/edge/1"));
    EXPECT_THAT(edge.lines, AllOf(Contains("sync ||"), Contains("write ||d/a,b.dat"),
                                  Contains("write ||d/with space.dat"), Contains("rename d/plain.dat|d/renamed.dat|"),
                                  Contains("close ||socket"), Contains("fopen d/missing||")));
    EXPECT_THAT(edge.warnings, Contains(HasSubstr("1 read or write of process 14613 has no path")));
}

TEST(SystemCalls, ConvertedFilesGetThePathsThatTheirConverterLost) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    for (const std::string run : {"gromacs/water/1", "sqlite/inserts/1", "fio/bursts/1"}) {
        const Calls converted = calls_of(outside_data("syscalls/converted_results/" + run));
        const Calls raw = calls_of(run_folder(run));
        ASSERT_EQ(converted.lines, raw.lines);
        EXPECT_LE(std::abs(converted.times.back() - raw.times.back()), 1000);
    }
    EXPECT_EQ(calls_of(outside_data("syscalls/converted_results/python/edge/2")).lines.size(), 123U);
}

TEST(SystemCalls, DescriptorsFollowOpensClosesAndFolders) {
    TempFolder folder;
    const std::string log =
        raw_log({"open, ,/data, , , ,3", "openat_variadic,3,x, , , ,0", "write,0, , , ,9,9", "unlinkat,3,y, , , ,0",
                 "openat,-100,z, , , ,3", "read,3, , , ,9,9", "close,3, , , , ,-1", "close,3, , , , ,0",
                 "read,3, , , ,9,9", "open, ,gone, , , ,-1", "rename, ,/a,b,/c, , ,0"}) +
        raw_log({"write,0, , , ,9,9"}, "n2", 20);
    EXPECT_THAT(calls_of(folder.write("42_7", log)).lines,
                ElementsAre("open /data||/data", "openat_variadic x||/data/x", "write ||/data/x", "unlinkat y||/data/y",
                            "openat z||z", "read ||z", "close ||z", "close ||z", "read ||", "open gone||",
                            "rename /a,b|/c|", "write ||"));
}

TEST(SystemCalls, ManyThreadsAreMergedAndNodesKeptApart) {
    TempFolder folder;
    constexpr int threads = 1500;
    folder.write("1/tracer/42_0", raw_log({"open, ,f, , , ,3"}));
    folder.write("1/tracer/42_other", raw_log({"read,3, , , ,1,1"}, "n2", 5));
    folder.write("1/tracer/42_idle", "");
    for (int thread = 1; thread <= threads; ++thread) {
        folder.write(fmt::format("1/tracer/42_{}", thread),
                     raw_log({"read,3, , , ,1,1"}, "n1", thread) + raw_log({"read,3, , , ,1,1"}, "n1", 5000 - thread));
    }
    const Calls calls = calls_of(folder / "1");
    EXPECT_EQ(std::pair(calls.transfers, calls.with_path), std::pair(2 * threads + 1, 2 * threads));
    EXPECT_TRUE(std::is_sorted(calls.times.begin(), calls.times.end() - 1));
}

TEST(SystemCalls, SavedVariationsGiveTheSameCalls) {
    TempFolder folder;
    const std::string original = run_folder("python/edge/1/tracer/14613_140268571608896");
    const Lines expected = calls_of(original).lines;
    const std::string padded = replace_all(raw_log({"open, ,f, , , ,3", "read,3, , , ,9,9"}), ",", ", ");
    EXPECT_THAT(calls_of(folder.write("padded", replace_all(padded, "\n", ",\n"))).lines,
                ElementsAre("open f||f", "read ||f"));
    for (const std::string& text : {read_file(original), run_iosage({"export", original}).out,
                                    run_iosage({"export", original, "-f", "jsonl"}).out}) {
        std::string wide = "\xFF\xFE";
        std::ranges::for_each(text, [&](char c) { wide.append({c, '\0'}); });
        const Lines variations{"\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n"),
                               "\n" + replace_all(text, "\n", " \n\n"), text.substr(0, text.size() - 1), wide,
                               run_command({"gzip"}, {text}).out};
        for (const std::string& variation : variations) {
            EXPECT_EQ(calls_of(folder.write("saved", variation)).lines, expected);
        }
    }
}

TEST(SystemCalls, DamageIsCountedAndTheRestIsKept) {
    TempFolder folder;
    const std::string log =
        raw_log({"close,1, , , , ,0"}) + "garbage\n" + raw_log({"close,2, , , , ,0"}) + "read,17980";
    const Calls raw = calls_of(folder.write("42_7", log));
    EXPECT_EQ(raw.lines.size(), 2U);
    EXPECT_THAT(raw.warnings, AllOf(Contains(HasSubstr("cut short")), Contains(HasSubstr("42_7:2: garbage"))));

    const std::string good =
        R"({"systemcall": "open", "timestamp": "2026-01-01T00:00:00+00:00", "path": "\u00e9\ud83d\ude00\"}"})";
    const Calls json =
        calls_of(folder.write("a.json", fmt::format("[{0},\n{{\"systemcall\": oops oops}},\n{0}, {{\"system", good)));
    EXPECT_THAT(json.lines, ElementsAre("open é😀\"}||", "open é😀\"}||"));
    EXPECT_THAT(json.warnings, AllOf(Contains(HasSubstr("cut short")), Contains(HasSubstr("a.json:2"))));
}

TEST(SystemCalls, WhatAKilledJobLeavesIsNamed) {
    TempFolder folder;
    const std::string log = raw_log({"close,1, , , , ,0", "write,3, , , ,4096,4096"});
    const Calls cut = calls_of(folder.write("cut", log.substr(0, log.size() - 3)));
    EXPECT_EQ(cut.transfers, 0);
    EXPECT_THAT(cut.warnings, Contains(HasSubstr("cut short")));
    folder.write("app/1/tracer/42_7", log);
    folder.write("app/2/tracer/43_7", "");
    EXPECT_THAT(run_iosage({"export", folder / "app"}).err, HasSubstr("app/2: the tracer's files are empty"));
}

TEST(SystemCalls, WhatTheTracerCannotSeeIsNotZero) {
    const std::string dump = run_iosage({"dump", run_folder("gromacs/water/1"), "-f", "json"}).out;
    EXPECT_THAT(dump, AllOf(HasSubstr("\"STDIO_OPENS\": 1"), Not(HasSubstr("\"STDIO_WRITES\": 0")),
                            Not(HasSubstr("\"POSIX_FSYNCS\": 0"))));
    EXPECT_THAT(run_iosage({run_folder("gromacs/water/1")}).out, Not(HasSubstr("impossible")));
    EXPECT_THAT(rank_processes({{.node = "c10"}, {.node = "c9"}, {.node = "b11"}}), ElementsAre(2, 1, 0));
}

TEST(SystemCalls, RunsShowTheirFirstNodeAndAFailedReadIsNotSmall) {
    TempFolder folder;
    for (const std::string run : {"app/case/1", "app/case/2"}) {
        folder.write(run + "/tracer/42_7", raw_log(Lines(400, "read,3, , , ,9000000,-1"), "c9"));
        folder.write(run + "/tracer/42_8", raw_log(Lines(100, "read,3, , , ,9000000,9000000"), "c10"));
    }
    EXPECT_THAT(run_iosage({"explore", folder / "app"}).out, HasSubstr("The first node, c9, does more"));
    EXPECT_THAT(run_iosage({"explore", folder / "app/case/1"}).out, ::testing::ContainsRegex("reads +100 +0%"));
}

TEST(SystemCalls, EveryTruncationEndsInCallsOrAnError) {
    TempFolder folder;
    const std::string log = raw_log({"open, ,a\\b, , , ,3", "read,3, , , ,9,9"});
    const std::string dstat = read_file(run_folder("sqlite/inserts/1/dstat/srun_dstat_vm.log"));
    for (const std::string& text : {log, run_iosage({"export", folder.write("log", log)}).out, dstat}) {
        std::size_t readable = 0;
        for (std::size_t length = 0; length <= text.size(); ++length) {
            try {
                EXPECT_LE(calls_of(folder.write("cut", text.substr(0, length))).lines.size(), 2U);
                ++readable;
            } catch (const Error& error) {
                EXPECT_EQ(readable, 0U) << error.what();
            }
        }
        EXPECT_GT(readable, 0U);
    }
}

TEST(SystemCalls, EventsHaveBytesMovedAndFailures) {
    const Profile profile = Source::open(run_folder("sqlite/inserts/1")).read_profile({});
    EXPECT_EQ(profile.events.value_or(EventSummary()).reads + profile.events.value_or(EventSummary()).writes, 681);
    TempFolder folder;
    const std::string log = raw_log({"open64_variadic, ,f, , , ,3", "read,3, , , ,100,60", "write,3, , , ,100,-1",
                                     "socket, , , , , ,4", "write,4, , , ,500,500"});
    const EventSummary summary =
        Source::open(folder.write("42_7", log)).read_profile({}).events.value_or(EventSummary());
    EXPECT_EQ(std::pair(summary.bytes_read, summary.bytes_written), std::pair(60L, 0L));
    EXPECT_EQ(classify_call("open64_variadic", EventLayer::posix).operation, Operation::open);
}

TEST(SystemCallSamples, DstatKeepsItsSuffixesAndItsFirstSampleIsNoStatistic) {
    const std::vector<Sample> samples = samples_of(run_folder("gromacs/water/1"), SampleKind::dstat);
    ASSERT_EQ(samples.size(), 9U);
    EXPECT_EQ(samples[0].node, "vm");
    EXPECT_EQ(samples[0].value("dsk_read"), 5568 * 1024);
    EXPECT_EQ(samples[0].value("free"), 22441204121);
    EXPECT_EQ(samples[0].value("io_writ"), 83.9);
    EXPECT_TRUE(samples[0].is_since_boot && !samples[1].is_since_boot);
    const Source source = Source::open(run_folder("gromacs/water/1/dstat/srun_dstat_vm.log"));
    const ResourceUse& cpu = source.trace()->info().resources.at(0);
    EXPECT_NEAR(cpu.mean.front(), 0.43, 1e-9);
    EXPECT_NEAR(cpu.mean.back(), 0.68, 1e-9);
}

TEST(SystemCallSamples, GroupsAreFoundByTheirHeaders) {
    TempFolder folder;
    const std::string screen = "warning: something\n----system---- --io/total- ---paging-- --total-cpu-usage--\n"
                               "     time     | read  writ|  in   out |usr sys idl wai stl\n"
                               "\x1b[0m04-05 12:00:07|1.5k    - |  2k   10B|  1   2  97   0   0\n04-05 12:00:08|1.5k\n";
    const std::string path = folder.write("srun_dstat_c1_2.site.log", screen);
    const std::vector<Sample> samples = samples_of(path, SampleKind::dstat);
    ASSERT_EQ(samples.size(), 1U);
    EXPECT_EQ(samples[0].node, "c1_2.site");
    EXPECT_EQ(std::tuple(samples[0].value("io_read"), samples[0].value("paging_in"), samples[0].value("idl")),
              std::tuple(1500, 2048, 97));
    EXPECT_TRUE(std::isnan(samples[0].value("io_writ")));
    EXPECT_THAT(calls_of(path).warnings,
                ElementsAre(HasSubstr("no year or zone"), HasSubstr("1 sample could not be read")));

    const std::string csv =
        "\"Host:\",\"h\"\n\"system\",\"total cpu "
        "usage\",,\"dsk/total\"\n\"time\",\"usr\",\"sys\",\"read\"\n1798170371255463936,45.5,1,6971183.5\n";
    for (const std::string& text : {csv, replace_all(replace_all(csv, "\n", ",,\n"), "cpu", "CPU"),
                                    replace_all(replace_all(replace_all(csv, ",", ";"), ".", ","), "\n", "\r\n")}) {
        const Sample sample = samples_of(folder.write("out.csv", text), SampleKind::dstat).at(0);
        EXPECT_EQ(std::tuple(sample.node, sample.time, sample.value("usr"), sample.value("dsk_read")),
                  std::tuple("h", 1798170371255463936, 45.5, 6971183.5));
    }
}

TEST(SystemCallSamples, NvidiaWithOrWithoutUnits) {
    TempFolder folder;
    const std::string path = folder.write(
        "srun_nvidia_g1.log", "Utilization.gpu [%],timestamp [ms],memory.total [MiB],\n[N/A], 1798169696195, 16384\n"
                              "97 %, 2026/12/25 03:34:57.198, 16384 MiB\n52, 1798169698202\n");
    const Node samples = run_iosage({"export", path}, {"", {"TZ=CET-1"}}).json();
    ASSERT_EQ(samples.items().size(), 2U);
    EXPECT_EQ(samples.items()[0].at("utilization_gpu").type(), Node::Type::null);
    EXPECT_EQ(samples.items()[0].at("timestamp").text(), "2026-12-25T03:34:56.195000+00:00");
    EXPECT_EQ(samples.items()[1].at("timestamp").text(), "2026-12-25T02:34:57.198000+00:00");
    EXPECT_EQ(samples.items()[1].at("memory_total_mib").number(), 16384);
}

TEST(SystemCalls, TimesGoThereAndBack) {
    TimeWriter writer;
    EXPECT_EQ(writer.text_of(1'798'169'696'999'999'700), "2026-12-25T03:34:57+00:00");
    EXPECT_EQ(parse_time(writer.text_of(1'798'169'696'000'042'000)), 1'798'169'696'000'042'000);
    EXPECT_EQ(parse_time("2026-12-25T05:04:56+01:30"), parse_time("2026-12-25 03:34:56Z"));
    EXPECT_EQ(parse_time("2026-02-30T00:00:00"), std::nullopt);
}

TEST(RunLabels, FollowTheFolders) {
    TempFolder folder;
    const auto session = [&](const std::string& path) {
        std::filesystem::create_directories(folder / path);
        return label_of_run(folder / path).session();
    };
    EXPECT_EQ(session("results/pytorch/bert-fine_tuning/10/"), "pytorch_bert-fine_tuning_run10");
    EXPECT_EQ(session("study/fio/bursts/2/tracer"), "fio_bursts_run2");
    EXPECT_EQ(session("study/gromacs/run3/trace"), "gromacs_run3");
    EXPECT_EQ(session("results/gromacs/3"), "gromacs_run3");
    EXPECT_EQ(session("traces"), "traces");
    EXPECT_EQ(label_of_run(folder.write("lammps_run2.json", "")).text(), "lammps/2");
}

} // namespace
} // namespace iosage::testing::syscalls_test
