#include <algorithm>

#include "python/recording_frames.h"

namespace iosage::python {
namespace {

using enum Column::Kind;

/// Looks each entry of the catalogue up once, however many events refer to it.
class NamedColumn {
public:
    NamedColumn(Frame& frame, const char* name, std::size_t entries)
        : column_(frame.emplace_back(name, text)), codes_(entries, not_seen) {}

    void add(std::uint32_t entry, std::string_view name) {
        std::int32_t& code = codes_[entry];
        code = code == not_seen ? column_.code_of(name) : code;
        column_.codes.push_back(code);
    }

private:
    static constexpr std::int32_t not_seen = -2;

    Column& column_;
    std::vector<std::int32_t> codes_;
};

void add_unless_negative(Column& column, std::int64_t value) {
    value < 0 ? column.add_unknown() : column.add_integer(value);
}

} // namespace

class KeptEvents::Part final : public PartObserver {
public:
    Part(std::deque<Event>& kept, const std::function<void()>& check_interrupt)
        : kept_(kept), check_interrupt_(check_interrupt) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        check_interrupt_();
        for (std::size_t index = 0; index < events.size(); ++index) {
            Event& event = kept_.emplace_back(events[index]);
            event.offset = event.whence == Whence::start ? std::max(event.offset, placements[index].offset) : -1;
        }
    }
    void finish() override {}

private:
    std::deque<Event>& kept_;
    const std::function<void()>& check_interrupt_;
};

ScanResult KeptEvents::keep(const Trace& trace, std::vector<ObserverSource> others, unsigned threads,
                            const std::function<void()>& check_interrupt) {
    parts_.resize(trace.part_count());
    others.emplace_back([&](std::size_t part, const Catalogue& /*catalogue*/) {
        return std::make_unique<Part>(parts_[part], check_interrupt);
    });
    ScanResult scanned = scan(trace, others, threads);
    names_ = scanned.names;
    has_durations_ = trace.info().has_durations;
    return scanned;
}

Frame KeptEvents::frame() const {
    Frame frame;
    Column& start = frame.emplace_back("start_seconds", real);
    Column& seconds = frame.emplace_back("seconds", real);
    NamedColumn node(frame, "node", names_.processes.size());
    Column& process_id = frame.emplace_back("process", integer);
    Column& thread_id = frame.emplace_back("thread", integer);
    Column& rank = frame.emplace_back("rank", integer);
    NamedColumn layer(frame, "layer", names_.calls.size());
    NamedColumn call_name(frame, "call", names_.calls.size());
    NamedColumn operation(frame, "operation", names_.calls.size());
    Column& count = frame.emplace_back("count", integer);
    NamedColumn file(frame, "file", names_.files.size());
    NamedColumn target(frame, "target", names_.files.size());
    Column& descriptor = frame.emplace_back("descriptor", integer);
    Column& offset = frame.emplace_back("offset", integer);
    Column& size = frame.emplace_back("size", integer);
    Column& requested = frame.emplace_back("requested", integer);
    Column& failed = frame.emplace_back("failed", flag);
    Column& error = frame.emplace_back("errno", integer);

    std::size_t rows = 0;
    for (const auto& part : parts_) {
        rows += part.size();
    }
    for (Column& column : frame) {
        column.reserve(rows);
    }
    const auto add = [&](const Event& event) {
        const Thread& thread = names_.threads[event.thread];
        const Process& process = names_.processes[thread.process];
        const Call& call = names_.calls[event.call];
        const bool transfers = is_transfer(call.operation);
        start.add_real(to_seconds(event.start));
        has_durations_ ? seconds.add_real(to_seconds(event.duration)) : seconds.add_unknown();
        node.add(thread.process, process.node);
        process_id.add_integer(process.id);
        thread_id.add_integer(thread.id);
        rank.add_integer(process.rank);
        layer.add(event.call, name_of(call.layer));
        call_name.add(event.call, call.name);
        operation.add(event.call, name_of(call.operation));
        count.add_integer(event.count);
        file.add(event.file, names_.files[event.file]);
        target.add(event.target, names_.files[event.target]);
        add_unless_negative(descriptor, event.descriptor);
        add_unless_negative(offset, event.offset);
        add_unless_negative(size, transfers ? event.size : -1);
        add_unless_negative(requested, transfers || event.requested > 0 ? event.requested : -1);
        failed.add_integer(event.failed ? 1 : 0);
        add_unless_negative(error, event.error > 0 ? event.error : -1);
    };
    for (const auto& part : parts_) {
        std::ranges::for_each(part, add);
    }
    return frame;
}

} // namespace iosage::python
