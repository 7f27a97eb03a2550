#include "formats/dftracer_reading.h"

#include <fmt/format.h>

namespace iosage::testing {

TraceReading::TraceReading(const Trace& trace) : info(trace.info()) {
    Catalogue catalogue;
    for (std::size_t part = 0; part < trace.part_count(); ++part) {
        reports.push_back(trace.read_part(part, catalogue, [&](std::span<const Event> batch) {
            events.insert(events.end(), batch.begin(), batch.end());
        }));
    }
    entries = catalogue.entries();
}

std::vector<std::string> TraceReading::names() const {
    std::vector<std::string> names;
    names.reserve(events.size());
    for (const Event& event : events) {
        names.push_back(call(event).name);
    }
    return names;
}

std::vector<std::string> TraceReading::paths() const {
    std::vector<std::string> paths;
    paths.reserve(events.size());
    for (const Event& event : events) {
        paths.push_back(entries.files.at(event.file));
    }
    return paths;
}

TraceReading read_dftracer(const std::string& bytes) {
    return TraceReading(*dftracer::open_trace({formats::LazyFile(InputFile::from_bytes("t.pfw", bytes))}, "t.pfw"));
}

TraceReading read_dftracer_files(const std::vector<std::string>& contents) {
    TempFolder folder;
    std::vector<std::string> paths;
    paths.reserve(contents.size());
    for (const std::string& content : contents) {
        paths.push_back(folder.write(fmt::format("{}.pfw", paths.size()), content));
    }
    return TraceReading(*dftracer::open_trace(std::vector<formats::LazyFile>(paths.begin(), paths.end()), "job"));
}

std::string event_line(const std::string& name, const std::string& arguments, const std::string& category,
                       std::int64_t start) {
    return fmt::format(R"({{"id":1,"name":"{}","cat":"{}","pid":7,"tid":8,"ts":{},"dur":5,"ph":"X","args":{{{}}}}})",
                       name, category, 1'700'000'000'000'000 + start, arguments) +
           "\n";
}

std::string metadata_line(const std::string& kind, const std::string& name, const std::string& value) {
    return fmt::format(R"({{"name":"{}","cat":"dftracer","pid":7,"tid":7,"ph":"M","args":{{"name":"{}","value":{}}}}})",
                       kind, name, value) +
           "\n";
}

} // namespace iosage::testing
