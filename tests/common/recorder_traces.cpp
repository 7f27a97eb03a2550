#include "common/recorder_traces.h"

#include <algorithm>
#include <filesystem>

#include "base/folders.h"
#include "base/input_file.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/source.h"

namespace iosage::testing {

std::ostream& operator<<(std::ostream& out, const RecordedCall& call) {
    return out << "rank " << call.rank << ": " << call.name << " " << call.file << " at " << call.start << " for "
               << call.duration << ", size " << call.size << ", offset " << call.offset;
}

std::vector<RecordedCall> Recording::of_rank(std::int64_t rank) const {
    std::vector<RecordedCall> found = calls;
    std::erase_if(found, [&](const RecordedCall& call) { return call.rank != rank; });
    return found;
}

std::vector<RecordedCall> Recording::named(const std::string& name) const {
    std::vector<RecordedCall> found = calls;
    std::erase_if(found, [&](const RecordedCall& call) { return call.name != name; });
    return found;
}

std::vector<std::size_t> Recording::cut_parts() const {
    std::vector<std::size_t> parts;
    for (std::size_t part = 0; part < reports.size(); ++part) {
        if (reports[part].is_cut_short) {
            parts.push_back(part);
        }
    }
    return parts;
}

bool Recording::is_within_limits() const {
    return std::ranges::all_of(calls, [](const RecordedCall& call) {
        return std::abs(call.start) <= limits::longest_time && call.duration >= 0 &&
               call.duration <= limits::longest_time && call.size >= 0 &&
               call.size <= (is_transfer(call.operation) ? limits::largest_transfer : 0);
    });
}

std::string recorder_example(const std::string& name) {
    return source_path("tests/traces/recorder/" + name);
}

void copy_recorder_example(const std::string& name, TempFolder& folder) {
    for (const auto& entry : std::filesystem::directory_iterator(recorder_example(name))) {
        if (entry.is_regular_file()) {
            folder.write(entry.path().filename(), read_file(entry.path()));
        }
    }
}

bool is_recorder_trace(const std::string& path) {
    const formats::InputFormat* format = is_file(path)
                                             ? formats::recognise(InputFile::open(path), formats::job_contents)
                                             : formats::recognise_folder(path);
    return format != nullptr && contains(format->name, "Recorder");
}

Recording read_recording(const std::string& path) {
    const formats::Source source = formats::Source::open(path);
    const Trace* trace = source.trace();
    Recording recording{trace->info()};
    Catalogue catalogue;
    std::vector<Event> events;
    const EventSink keep = [&](std::span<const Event> batch) {
        events.insert(events.end(), batch.begin(), batch.end());
    };
    for (std::size_t part = 0; part < trace->part_count(); ++part) {
        recording.reports.push_back(trace->read_part(part, catalogue, keep));
    }
    recording.entries = catalogue.entries();
    const Catalogue::Entries& entries = recording.entries;
    for (const Event& event : events) {
        const Call& call = entries.calls.at(event.call);
        recording.calls.push_back({entries.processes.at(entries.threads.at(event.thread).process).rank.value_or(-1),
                                   call.name, call.layer, call.operation, entries.files.at(event.file), event.start,
                                   event.duration, event.size, event.offset, event.whence, event.appends});
    }
    return recording;
}

} // namespace iosage::testing
