#pragma once

#include <string>
#include <vector>

#include "common/checks.h"
#include "common/log_builder.h"
#include "formats/dftracer/trace.h"

namespace iosage::testing {

/// All that a trace gives when its parts are read in order.
struct TraceReading {
    explicit TraceReading(const Trace& trace);

    [[nodiscard]] const Call& call(const Event& event) const { return entries.calls.at(event.call); }
    [[nodiscard]] const Process& process(const Event& event) const {
        return entries.processes.at(entries.threads.at(event.thread).process);
    }
    /// One for each event.
    [[nodiscard]] std::vector<std::string> names() const;
    [[nodiscard]] std::vector<std::string> paths() const;
    template <class Value> [[nodiscard]] std::vector<Value> all(Value Event::* member) const {
        std::vector<Value> values;
        values.reserve(events.size());
        for (const Event& event : events) {
            values.push_back(event.*member);
        }
        return values;
    }

    TraceInfo info;
    std::vector<Event> events;
    std::vector<PartReport> reports;
    Catalogue::Entries entries;
};

/// As the file "t.pfw".
TraceReading read_dftracer(const std::string& bytes);
TraceReading read_dftracer_files(const std::vector<std::string>& contents);

/// Lines of process 7. An event takes 5 microseconds, and starts `start` of them after second 1,700,000,000.
std::string event_line(const std::string& name, const std::string& arguments = "",
                       const std::string& category = "POSIX", std::int64_t start = 0);
std::string metadata_line(const std::string& kind, const std::string& name, const std::string& value);

} // namespace iosage::testing
