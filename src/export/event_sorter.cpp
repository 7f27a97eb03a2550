#include "export/event_sorter.h"

#include <unistd.h>

#include <algorithm>
#include <queue>

#include "base/error.h"
#include "base/files.h"

namespace iosage::exporting {
namespace {

Nanoseconds end_of(const Event& event) {
    return event.start + event.duration;
}

/// A sorted batch in the file, read a block at a time.
struct Batch {
    std::size_t next = 0;
    std::size_t end = 0;
    std::vector<Event> block{};
    std::size_t taken = 0;

    bool refill(const Descriptor& file) {
        constexpr std::size_t block_events = 512;
        block.resize(std::min(block_events, end - next));
        const std::size_t bytes = block.size() * sizeof(Event);
        if (::pread(file.get(), block.data(), bytes, static_cast<off_t>(next * sizeof(Event))) !=
            static_cast<ssize_t>(bytes)) {
            throw system_error(temporary_folder(), "read a temporary file", errno);
        }
        next += block.size();
        taken = 0;
        return !block.empty();
    }
};

} // namespace

void EventSorter::add(const Event& event) {
    batch_.push_back(event);
    if (batch_.size() == batch_events_) {
        spill();
    }
}

void EventSorter::sort_batch() {
    if (!std::ranges::is_sorted(batch_, {}, end_of)) {
        std::ranges::stable_sort(batch_, {}, end_of);
    }
}

void EventSorter::spill() {
    if (!file_.is_open()) {
        file_ = temporary_file();
    }
    sort_batch();
    file_.write_all({reinterpret_cast<const char*>(batch_.data()), batch_.size() * sizeof(Event)}, temporary_folder());
    spilled_events_ += batch_.size();
    batch_.clear();
}

void EventSorter::drain(const std::function<void(const Event&)>& sink) {
    if (!file_.is_open()) {
        sort_batch();
        std::ranges::for_each(batch_, sink);
        return;
    }
    spill();
    std::vector<Batch> batches;
    using Head = std::pair<Nanoseconds, std::size_t>;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    for (std::size_t first = 0; first < spilled_events_; first += batch_events_) {
        batches.push_back({first, std::min(first + batch_events_, spilled_events_)});
        batches.back().refill(file_);
        heads.emplace(end_of(batches.back().block[0]), batches.size() - 1);
    }
    while (!heads.empty()) {
        const std::size_t number = heads.top().second;
        Batch& batch = batches[number];
        heads.pop();
        sink(batch.block[batch.taken++]);
        if (batch.taken < batch.block.size() || batch.refill(file_)) {
            heads.emplace(end_of(batch.block[batch.taken]), number);
        }
    }
}

} // namespace iosage::exporting
