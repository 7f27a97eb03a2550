#include "formats/syscalls/event_maker.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace iosage::syscalls {
namespace {

std::string_view path_of(const CallRecord& record) {
    constexpr std::array<std::string_view, 3> streams{"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    if (record.file_path == socket_path) {
        return "";
    }
    if (!record.file_path.empty() || !record.path.empty()) {
        return record.file_path.empty() ? record.path : record.file_path;
    }
    const auto descriptor = static_cast<std::uint64_t>(record.descriptor.value_or(-1));
    return descriptor < streams.size() ? streams[descriptor] : "";
}

} // namespace

std::uint32_t EventMaker::thread_of(const CallRecord& record) {
    auto& of_node = threads_.entry({record.node}, [] { return Threads(); });
    const auto [entry, is_new] = of_node.try_emplace({record.process.value_or(0), record.thread.value_or(0)});
    if (is_new) {
        const std::uint32_t process = catalogue_.add_process(record.node, entry->first.first);
        entry->second = catalogue_.add_thread(process, static_cast<std::int64_t>(entry->first.second));
        if (record.rank) {
            catalogue_.set_rank(process, *record.rank);
        }
    }
    return entry->second;
}

std::uint32_t EventMaker::file_of(std::string_view path) {
    return path.empty() ? Catalogue::no_file : files_.entry({path}, [&] { return catalogue_.add_file(path); });
}

std::pair<std::uint32_t, const Call*> EventMaker::call_of(std::string_view name, EventLayer layer) {
    return calls_[static_cast<std::size_t>(layer)].entry({name}, [&] {
        const std::uint32_t number = catalogue_.add_call(name, layer);
        return std::pair(number, &catalogue_.call(number));
    });
}

Event EventMaker::make(const CallRecord& record) {
    auto [number, call] = call_of(record.name, record.layer);
    if (record.file_path == socket_path && is_transfer(call->operation)) {
        std::tie(number, call) = call_of(record.name, EventLayer::mpi);
    }
    const std::optional<std::int64_t> result = parse_integer(record.result);
    const bool opens = call->operation == Operation::open;
    Event event{.duration = record.duration.value_or(0),
                .thread = thread_of(record),
                .file = file_of(path_of(record)),
                .target = file_of(record.new_path),
                .call = number,
                .count = static_cast<std::uint32_t>(record.count)};
    event.start = std::clamp(record.time - event.duration - origin_, -limits::longest_time, limits::longest_time);
    event.failed = result ? *result < 0
                          : (opens && !record.result.empty() && record.result != stream_was_opened) ||
                                record.result == "18446744073709551615";
    event.descriptor = static_cast<std::int32_t>(
        std::clamp<std::int64_t>((opens && result ? result : record.descriptor).value_or(-1), -1, INT32_MAX));
    event.requested = std::clamp<std::int64_t>(record.size.value_or(-1), -1, limits::largest_transfer);
    if (is_transfer(call->operation)) {
        event.size = std::clamp<std::int64_t>(result.value_or(0), 0, limits::largest_transfer);
    }
    if (record.offset >= 0 && record.offset <= limits::largest_transfer && call->operation != Operation::map) {
        event.offset = record.offset.value_or(0);
    }
    return event;
}

} // namespace iosage::syscalls
