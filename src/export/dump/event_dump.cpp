#include "export/dump/event_dump.h"

#include <fmt/format.h>

#include <cstring>
#include <variant>

#include "base/csv.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "core/summarise/scan.h"

namespace iosage::exporting {
namespace {

const std::vector<std::string> event_columns{"start_seconds", "seconds", "node",      "process", "thread", "rank",
                                             "layer",         "call",    "count",     "file",    "target", "descriptor",
                                             "offset",        "size",    "requested", "failed",  "errno"};

/// A cell is empty where the trace does not say.
using Cell = std::variant<std::optional<std::int64_t>, std::optional<double>, bool, std::string_view>;

class EventWriter final : public PartObserver {
public:
    EventWriter(OutputFile& out, render::Format format, const Catalogue& catalogue, bool has_durations, bool& is_first)
        : out_(out), format_(format), catalogue_(catalogue), has_durations_(has_durations), is_first_(is_first) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        std::string text;
        for (std::size_t index = 0; index < events.size(); ++index) {
            const Thread thread = catalogue_.thread(events[index].thread);
            const Process process = catalogue_.process(thread.process);
            const std::vector<Cell> cells = cells_of(events[index], placements[index], thread, process);
            format_ == render::Format::json ? add_object(text, cells) : add_row(text, cells);
        }
        out_.write(text);
    }
    void finish() override {}

private:
    [[nodiscard]] std::vector<Cell> cells_of(const Event& event, const Placement& placement, const Thread& thread,
                                             const Process& process) const {
        const auto unless_negative = [](std::int64_t value) { return value < 0 ? std::nullopt : std::optional(value); };
        const Call& call = *placement.call;
        return {std::optional(to_seconds(event.start)),
                has_durations_ ? std::optional(to_seconds(event.duration)) : std::nullopt,
                process.node,
                std::optional(process.id),
                std::optional(thread.id),
                process.rank,
                name_of(call.layer),
                call.name,
                unless_negative(event.count),
                catalogue_.file(event.file),
                catalogue_.file(event.target),
                unless_negative(event.descriptor),
                unless_negative(event.whence == Whence::start ? std::max(event.offset, placement.offset) : -1),
                unless_negative(is_transfer(call.operation) ? event.size : -1),
                unless_negative(is_transfer(call.operation) || event.requested > 0 ? event.requested : -1),
                event.failed,
                unless_negative(event.error > 0 ? event.error : -1)};
    }

    void add_object(std::string& text, const std::vector<Cell>& cells) {
        text += std::exchange(is_first_, false) ? "\n    " : ",\n    ";
        JsonWriter json(text, JsonWriter::Layout::one_line);
        json.begin_object();
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (const auto* name = std::get_if<std::string_view>(&cells[column]); name != nullptr && name->empty()) {
                json.key(event_columns[column]).null();
            } else {
                std::visit([&](const auto& value) { json.field(event_columns[column], value); }, cells[column]);
            }
        }
        json.end_object();
    }

    void add_row(std::string& text, const std::vector<Cell>& cells) const {
        std::vector<std::string> words;
        for (const Cell& cell : cells) {
            if (const auto* number = std::get_if<std::optional<std::int64_t>>(&cell)) {
                words.push_back(*number ? std::to_string(number->value_or(0)) : "");
            } else if (const auto* name = std::get_if<std::string_view>(&cell)) {
                words.push_back(format_ == render::Format::csv ? std::string(*name) : printable(*name));
            } else if (const auto* seconds = std::get_if<std::optional<double>>(&cell)) {
                words.push_back(*seconds ? fmt::format("{:.9f}", seconds->value_or(0)) : "");
            } else {
                words.emplace_back(std::get<bool>(cell) ? "1" : "0");
            }
        }
        if (format_ == render::Format::csv) {
            append_csv_row(text, words);
        } else {
            text += join(words, "\t") + '\n';
        }
    }

    OutputFile& out_;
    render::Format format_;
    const Catalogue& catalogue_;
    bool has_durations_;
    bool& is_first_;
};

} // namespace

std::vector<std::string> write_events(OutputFile& out, const Trace& trace, render::Format format) {
    std::string head;
    if (format == render::Format::json) {
        head = fmt::format("{{\n  \"schema_version\": {},\n  \"start_time\": ", render::schema_version);
        JsonWriter(head).value(trace.info().job.start_time);
        head += ",\n  \"events\": [";
    } else {
        head = join(event_columns, format == render::Format::csv ? "," : "\t") + '\n';
    }
    out.write(head);
    bool is_first = true;
    const auto writer = [&](std::size_t /*part*/, const Catalogue& catalogue) {
        return std::make_unique<EventWriter>(out, format, catalogue, trace.info().has_durations, is_first);
    };
    ScanResult scanned = scan(trace, {writer}, 1);
    if (format == render::Format::json) {
        std::string tail = "\n  ],\n  \"warnings\": ";
        JsonWriter(tail).value(scanned.warnings);
        out.write(tail + "\n}\n");
    }
    return std::move(scanned.warnings);
}

} // namespace iosage::exporting
