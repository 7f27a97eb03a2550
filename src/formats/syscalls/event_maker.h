#pragma once

#include "base/text_map.h"
#include "formats/syscalls/call_record.h"

namespace iosage::syscalls {

/// Turns the records of one part into events.
class EventMaker {
public:
    EventMaker(Catalogue& catalogue, Nanoseconds origin) : catalogue_(catalogue), origin_(origin) {}

    Event make(const CallRecord& record);

private:
    /// By the ids of process and thread.
    using Threads = std::map<std::pair<std::int64_t, std::uint64_t>, std::uint32_t>;

    std::uint32_t thread_of(const CallRecord& record);
    std::uint32_t file_of(std::string_view path);
    /// Its number and its entry.
    std::pair<std::uint32_t, const Call*> call_of(std::string_view name, EventLayer layer);

    Catalogue& catalogue_;
    Nanoseconds origin_;
    TextMap<std::uint32_t> files_;
    std::array<TextMap<std::pair<std::uint32_t, const Call*>>, event_layer_names.size()> calls_;
    TextMap<Threads> threads_;
};

} // namespace iosage::syscalls
