#include <map>
#include <set>

#include "base/limits.h"
#include "formats/dftracer/record_reader.h"
#include "formats/dftracer_reading.h"

// The expected figures were computed from the traces by a separate program.
namespace iosage::testing::dftracer_reference_test {
namespace {

using namespace formats;

/// Times are in microseconds.
using Facts = std::map<std::string, std::int64_t>;

void add_facts_of_text(const std::vector<std::string>& paths, Facts& facts) {
    std::set<std::string, std::less<>> hashes;
    for (const std::string& path : paths) {
        const InputFile file = InputFile::open(path);
        dftracer::LineBlocks lines(file);
        for (auto block = lines.next(); !block.empty(); block = lines.next()) {
            facts["plain bytes"] += std::ssize(block) - (lines.ended_within_line() ? 1 : 0);
        }
        dftracer::RecordReader records(file);
        while (const dftracer::Record* record = records.next()) {
            facts["metadata records"] += record->kind() == dftracer::RecordKind::metadata ? 1 : 0;
            if (record->has(dftracer::Field::file_hash)) {
                hashes.emplace((*record)[dftracer::Field::file_hash]);
            }
        }
    }
    facts["file hashes"] = std::ssize(hashes);
}

void add_facts_of_io(const TraceReading& trace, Facts& facts) {
    std::map<std::uint32_t, std::int64_t> thread_times;
    std::set<std::uint32_t> threads_with_files;
    std::set<std::uint32_t> files;
    for (const Event& event : trace.events) {
        const Call& call = trace.call(event);
        if (!is_storage(call.layer)) {
            continue;
        }
        const std::string kind(is_transfer(call.operation) ? name_of(call.operation) : "other");
        const std::string layer(name_of(call.layer));
        const std::int64_t time = event.duration / 1000;
        ++facts[layer + " events"];
        ++facts[kind + " calls"];
        facts[kind + " time"] += time;
        facts[kind + " bytes"] += event.size;
        facts[layer + " bytes read"] += call.operation == Operation::read ? event.size : 0;
        facts["I/O time"] += time;
        facts["failed transfers"] += is_transfer(call.operation) && event.failed ? 1 : 0;
        facts["slowest thread"] = std::max(facts["slowest thread"], thread_times[event.thread] += time);
        if (event.file == Catalogue::no_file) {
            ++facts[call.name + " without file"];
        } else {
            files.insert(event.file);
            threads_with_files.insert(event.thread);
        }
    }
    facts["threads"] = std::ssize(thread_times);
    facts["threads without files"] = std::ssize(thread_times) - std::ssize(threads_with_files);
    facts["files"] = std::ssize(files);
}

void add_facts_of_times(const TraceReading& trace, Facts& facts) {
    Nanoseconds first = limits::longest_time;
    Nanoseconds last = 0;
    for (const Event& event : trace.events) {
        const Call& call = trace.call(event);
        const std::int64_t time = facts["time in " + call.name] += event.duration / 1000;
        facts["costliest call"] = std::max(facts["costliest call"], is_storage(call.layer) ? time : 0);
        facts["compute time"] += call.layer == EventLayer::compute ? event.duration / 1000 : 0;
        first = std::min(first, event.start);
        last = std::max(last, event.start + event.duration);
    }
    facts["span"] = (last - first) / 1000;
}

/// Checks the facts, and that the trace is read without complaint.
TraceReading expect_facts(const std::string& name, const Facts& expected) {
    const std::vector<std::string> paths = files_below(outside_data("traces/dftracer/" + name), "");
    TraceReading trace(*dftracer::open_trace(std::vector<formats::LazyFile>(paths.begin(), paths.end()), name));
    std::set<std::string> hosts;
    for (const Process& process : trace.entries.processes) {
        hosts.insert(process.node);
    }
    Facts facts{{"parts", std::ssize(trace.reports)},
                {"events", std::ssize(trace.events)},
                {"hosts", std::ssize(hosts)},
                {"processes", std::ssize(trace.entries.processes)}};
    add_facts_of_text(paths, facts);
    add_facts_of_io(trace, facts);
    add_facts_of_times(trace, facts);
    for (const auto& [fact, value] : expected) {
        EXPECT_EQ(facts[fact], value) << fact;
    }
    EXPECT_THAT(trace.info.warnings, IsEmpty());
    for (const PartReport& report : trace.reports) {
        EXPECT_EQ(report.first_bad_line, "");
        EXPECT_FALSE(report.is_cut_short) << report.name;
        EXPECT_THAT(report.warnings, IsEmpty());
    }
    return trace;
}

TEST(DftracerReference, Posix2023) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    expect_facts("posix-2023", {{"parts", 1},
                                {"plain bytes", 248'570},
                                {"metadata records", 0},
                                {"events", 1012},
                                {"posix events", 1012},
                                {"stdio events", 0},
                                {"hosts", 1},
                                {"processes", 1},
                                {"threads", 1},
                                {"files", 2},
                                {"read calls", 1000},
                                {"write calls", 1},
                                {"other calls", 11},
                                {"read bytes", 131'072'000},
                                {"write bytes", 3'276'800},
                                {"read time", 32'160},
                                {"write time", 106'189},
                                {"other time", 792'738},
                                {"I/O time", 931'087},
                                {"slowest thread", 931'087},
                                {"span", 1'898'002},
                                {"costliest call", 759'589},
                                {"time in remove", 759'589}});
}

TEST(DftracerReference, DlioUnet3d) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const auto trace = expect_facts("dlio-unet3d", {{"parts", 8},
                                                    {"plain bytes", 4'177'189},
                                                    {"metadata records", 240},
                                                    {"events", 18'039},
                                                    {"posix events", 10'581},
                                                    {"stdio events", 0},
                                                    {"hosts", 1},
                                                    {"processes", 8},
                                                    {"threads", 56},
                                                    {"files", 166},
                                                    {"read calls", 7200},
                                                    {"write calls", 1},
                                                    {"other calls", 3380},
                                                    {"read bytes", 117'265'568'800},
                                                    {"write bytes", 11'420},
                                                    {"read time", 126'564'016},
                                                    {"write time", 324},
                                                    {"other time", 3'654'608},
                                                    {"I/O time", 130'218'948},
                                                    {"slowest thread", 16'531'338},
                                                    {"span", 56'695'354},
                                                    {"costliest call", 126'564'016},
                                                    {"time in pread", 126'564'016},
                                                    {"fork without file", 96},
                                                    {"time in fork", 2'391'901},
                                                    {"threads without files", 48},
                                                    {"time in TorchFramework.compute", 272'355'584},
                                                    {"compute time", 272'355'584}});
    EXPECT_EQ(trace.entries.processes.at(0).application, "dlio_benchmark");
}

TEST(DftracerReference, Cm1) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const auto trace = expect_facts("cm1-48", {{"parts", 48},
                                               {"plain bytes", 57'770'435},
                                               {"metadata records", 32'661},
                                               {"events", 284'041},
                                               {"posix events", 231'337},
                                               {"stdio events", 52'608},
                                               {"hosts", 1},
                                               {"processes", 48},
                                               {"threads", 48},
                                               {"files", 2641},
                                               {"file hashes", 2583},
                                               {"read calls", 13'873},
                                               {"write calls", 112'353},
                                               {"other calls", 157'719},
                                               {"read bytes", 2'850'154},
                                               {"posix bytes read", 1'848'874},
                                               {"write bytes", 721'730'328},
                                               {"read time", 557'413},
                                               {"write time", 5'845'964},
                                               {"other time", 26'776'624},
                                               {"I/O time", 33'180'001},
                                               {"slowest thread", 1'444'424},
                                               {"span", 145'363'989},
                                               {"costliest call", 11'243'376},
                                               {"time in open", 11'243'376},
                                               {"failed transfers", 96}});
    EXPECT_EQ(trace.info.job.command, "./cm1.exe");
    std::set<std::int64_t> ranks;
    for (const Process& process : trace.entries.processes) {
        ranks.insert(process.rank.value_or(-1));
        EXPECT_EQ(process.application, "cm1.exe");
    }
    EXPECT_EQ(ranks.size(), 48);
    EXPECT_EQ(*ranks.begin(), 0);
}

} // namespace
} // namespace iosage::testing::dftracer_reference_test
