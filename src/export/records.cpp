#include "export/records.h"

#include <algorithm>
#include <cmath>

#include "core/summarise/scan.h"
#include "export/event_sorter.h"
#include "formats/syscalls/trace.h"

namespace iosage::exporting {
namespace {

/// Copies of a catalogue's entries, as each look into it takes a lock.
class Names {
public:
    explicit Names(const Catalogue& catalogue) : catalogue_(catalogue) {}

    const std::pair<Thread, Process>& thread(std::uint32_t number) {
        const auto [entry, is_new] = threads_.try_emplace(number);
        if (is_new) {
            const Thread thread = catalogue_.thread(number);
            entry->second = {thread, catalogue_.process(thread.process)};
        }
        return entry->second;
    }
    const Call& call(std::uint32_t number) { return look_up(calls_, number, &Catalogue::call); }
    const std::string& file(std::uint32_t number) { return look_up(files_, number, &Catalogue::file); }

private:
    template <class Entry>
    const Entry& look_up(std::vector<const Entry*>& known, std::uint32_t number,
                         const Entry& (Catalogue::*get)(std::uint32_t) const) {
        known.resize(std::max<std::size_t>(known.size(), number + 1));
        return *(known[number] = known[number] == nullptr ? &(catalogue_.*get)(number) : known[number]);
    }

    const Catalogue& catalogue_;
    std::unordered_map<std::uint32_t, std::pair<Thread, Process>> threads_;
    std::vector<const Call*> calls_;
    std::vector<const std::string*> files_;
};

/// Empty where the event does not say, as for a seek or a mapping.
std::string result_of(const Event& event, const Call& call) {
    if (event.failed) {
        return "-1";
    }
    if (is_transfer(call.operation)) {
        return std::to_string(event.size);
    }
    if (call.operation == Operation::open) {
        return call.layer == EventLayer::stdio ? std::string(syscalls::stream_was_opened)
                                               : (event.descriptor < 0 ? "" : std::to_string(event.descriptor));
    }
    const bool gives_more =
        call.operation == Operation::seek || call.operation == Operation::map || call.operation >= Operation::directory;
    return gives_more ? "" : "0";
}

void pass_on(const Event& event, Nanoseconds origin, Names& names, const syscalls::RecordSink& sink) {
    const auto& [thread, process] = names.thread(event.thread);
    const Call& call = names.call(event.call);
    const std::string result = result_of(event, call);
    const bool opens = call.operation == Operation::open;
    CallRecord record{.name = call.name,
                      .time = origin + event.start + event.duration,
                      .thread = static_cast<std::uint64_t>(thread.id),
                      .process = process.id,
                      .node = process.node,
                      .new_path = names.file(event.target),
                      .result = result,
                      .file_path = names.file(event.file),
                      .duration = event.duration,
                      .rank = process.rank,
                      .layer = call.layer,
                      .count = event.count};
    if (event.descriptor >= 0 && (!opens || call.layer == EventLayer::stdio)) {
        record.descriptor = event.descriptor;
    }
    if (opens || (event.descriptor < 0 && !is_transfer(call.operation))) {
        record.path = record.file_path;
    }
    if (event.offset >= 0 && event.whence == Whence::start) {
        record.offset = event.offset;
    }
    if (event.requested > 0 || is_transfer(call.operation)) {
        record.size = event.requested >= 0 ? event.requested : event.size;
    }
    sink(record);
}

} // namespace

Nanoseconds origin_of(const Trace& trace) {
    const double start = std::clamp(trace.info().job.start_time.value_or(0), 0.0, 7e9);
    return trace.info().origin.value_or(std::llround(start * 1e6) * 1000);
}

PartReport read_records(const Trace& trace, std::size_t part, Catalogue& catalogue, const syscalls::RecordSink& sink) {
    if (const auto* own = dynamic_cast<const syscalls::SyscallTrace*>(&trace)) {
        return own->read_records(part, sink);
    }
    EventSorter sorter;
    OffsetTracker tracker(catalogue, trace.info().has_offsets);
    PartReport report = trace.read_part(part, catalogue, [&](std::span<const Event> events) {
        for (Event event : events) {
            // Once the threads are merged, the positions of their files can no longer be followed.
            const Placement placement = tracker.place(event);
            event.offset = is_transfer(placement.call->operation) && placement.offset != unknown_offset
                               ? placement.offset
                               : event.offset;
            sorter.add(event);
        }
    });
    Names names(catalogue);
    const Nanoseconds origin = origin_of(trace);
    sorter.drain([&](const Event& event) { pass_on(event, origin, names, sink); });
    return report;
}

std::vector<std::string> warnings_of(const Trace& trace, std::vector<PartReport> reports) {
    std::vector<ScannedPart> parts;
    std::ranges::transform(reports, std::back_inserter(parts),
                           [](PartReport& report) { return ScannedPart{{}, std::move(report)}; });
    return join_parts(trace.info(), parts, Catalogue()).warnings;
}

std::vector<std::string> read_all_records(const Trace& trace, const syscalls::RecordSink& sink) {
    Catalogue catalogue;
    std::vector<PartReport> reports;
    for (std::size_t part = 0; part < trace.part_count(); ++part) {
        reports.push_back(read_records(trace, part, catalogue, sink));
        reports.back().stacks.clear();
        reports.back().samples.clear();
    }
    return warnings_of(trace, std::move(reports));
}

std::span<const syscalls::TraceFile> sample_files_of(const Trace& trace) {
    const auto* own = dynamic_cast<const syscalls::SyscallTrace*>(&trace);
    return own == nullptr ? std::span<const syscalls::TraceFile>() : own->sample_files();
}

void read_samples(const Trace& trace, syscalls::SampleKind kind, const syscalls::SampleSink& sink) {
    for (const syscalls::TraceFile& file : sample_files_of(trace)) {
        if (syscalls::sample_kind_of(file.kind) == kind) {
            syscalls::read_samples(file, sink);
        }
    }
}

} // namespace iosage::exporting
