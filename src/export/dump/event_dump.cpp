#include <fmt/format.h>

#include "core/summarise/scan.h"
#include "export/dump/dump.h"
#include "render/render.h"
#include "render/table_writer.h"

namespace iosage::exporting {
namespace {

using render::Cell;
using RowSink = std::function<void(render::Cells)>;

const std::vector<render::Column> event_columns{
    {"start_seconds"}, {"seconds"}, {"node"},      {"process"}, {"thread"}, {"rank"},
    {"layer"},         {"call"},    {"count"},     {"file"},    {"target"}, {"descriptor"},
    {"offset"},        {"size"},    {"requested"}, {"failed"},  {"errno"}};

class EventRows final : public PartObserver {
public:
    EventRows(const Catalogue& catalogue, bool has_durations, const RowSink& sink)
        : catalogue_(catalogue), has_durations_(has_durations), sink_(sink) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        for (std::size_t index = 0; index < events.size(); ++index) {
            pass_on(events[index], placements[index]);
        }
    }
    void finish() override {}

private:
    /// A cell is empty where the trace does not say.
    void pass_on(const Event& event, const Placement& placement) const {
        constexpr int nanoseconds = 9;
        const auto unless_negative = [](std::int64_t value) { return value < 0 ? Cell() : value; };
        const Thread thread = catalogue_.thread(event.thread);
        const Process process = catalogue_.process(thread.process);
        const Call& call = *placement.call;
        sink_({Cell(to_seconds(event.start), nanoseconds),
               has_durations_ ? Cell(to_seconds(event.duration), nanoseconds) : Cell(), render::or_null(process.node),
               process.id, thread.id, process.rank, name_of(call.layer), render::or_null(call.name),
               unless_negative(event.count), render::or_null(catalogue_.file(event.file)),
               render::or_null(catalogue_.file(event.target)), unless_negative(event.descriptor),
               unless_negative(event.whence == Whence::start ? std::max(event.offset, placement.offset) : -1),
               unless_negative(is_transfer(call.operation) ? event.size : -1),
               unless_negative(is_transfer(call.operation) || event.requested > 0 ? event.requested : -1), event.failed,
               unless_negative(event.error > 0 ? event.error : -1)});
    }

    const Catalogue& catalogue_;
    bool has_durations_;
    const RowSink& sink_;
};

/// Returns the warnings.
std::vector<std::string> for_each_row(const Trace& trace, const RowSink& sink) {
    const auto rows = [&](std::size_t /*part*/, const Catalogue& catalogue) {
        return std::make_unique<EventRows>(catalogue, trace.info().has_durations, sink);
    };
    return scan(trace, {rows}, 1).warnings;
}

} // namespace

std::vector<std::string> write_events(OutputFile& out, const Trace& trace, render::Format format) {
    if (format != render::Format::json) {
        const auto table = render::TableWriter::open(out, format, event_columns);
        return for_each_row(trace, [&](render::Cells cells) { table->write(cells); });
    }
    std::string text = fmt::format("{{\n  \"schema_version\": {},\n  \"start_time\": ", render::schema_version);
    JsonWriter(text).value(trace.info().job.start_time);
    out.write(text + ",\n  \"events\": [");
    bool is_first = true;
    std::vector<std::string> warnings = for_each_row(trace, [&](render::Cells cells) {
        text = std::exchange(is_first, false) ? "\n    " : ",\n    ";
        render::append_json_row(text, event_columns, cells);
        out.write(text);
    });
    text = "\n  ],\n  \"warnings\": ";
    JsonWriter(text).value(warnings);
    out.write(text + "\n}\n");
    return warnings;
}

} // namespace iosage::exporting
