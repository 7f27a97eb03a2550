#include "core/summarise/offset_tracker.h"

#include <algorithm>
#include <utility>

namespace iosage::inline core {
namespace {

/// Beyond any real file, and low enough that adding a size cannot overflow.
constexpr std::int64_t furthest_offset = std::int64_t{1} << 61;
constexpr std::size_t most_descriptors = 16;

std::int64_t bounded(std::int64_t offset) {
    return std::clamp(offset, -furthest_offset, furthest_offset);
}

} // namespace

std::int64_t& OffsetTracker::Stream::position_of(std::int32_t descriptor) {
    const auto found = std::ranges::find_if(positions, [&](const auto& entry) { return entry.first == descriptor; });
    if (found != positions.end()) {
        return found->second;
    }
    if (positions.size() == most_descriptors) {
        positions.erase(positions.begin());
    }
    return positions.emplace_back(descriptor, 0).second;
}

void OffsetTracker::transfer(const Event& event, Stream& stream, Placement& placement) const {
    if (event.traits.is_known) {
        placement.is_sequential = event.traits.is_sequential;
        placement.is_consecutive = event.traits.is_consecutive;
        placement.is_backward = event.traits.is_backward;
        return;
    }
    // MPI-IO's implicit positions depend on a view that no trace describes.
    const bool is_implicit = event.offset == unknown_offset;
    if (!has_offsets_ || event.count != 1 || (is_implicit && !is_storage(placement.call->layer))) {
        return;
    }
    std::int64_t offset = bounded(event.offset);
    if (is_implicit) {
        std::int64_t& position = stream.position_of(event.descriptor);
        offset = std::exchange(position, bounded(position + event.size));
    }
    const std::size_t direction = placement.call->operation == Operation::write ? 1 : 0;
    std::int64_t& last_byte = stream.last_byte[direction];
    placement.offset = offset;
    placement.is_sequential = offset > last_byte;
    placement.is_consecutive = offset == last_byte + 1;
    placement.is_backward = !placement.is_sequential && stream.has_moved[direction] && offset > 0;
    last_byte = offset + event.size - 1;
    stream.has_moved[direction] = true;
    stream.end = std::max(stream.end, offset + event.size);
}

void OffsetTracker::seek(const Event& event, Stream& stream) {
    if (event.offset != unknown_offset) {
        std::int64_t& position = stream.position_of(event.descriptor);
        const std::int64_t from_here = event.whence == Whence::current ? position : stream.end;
        position =
            std::max<std::int64_t>(0, bounded((event.whence == Whence::start ? 0 : from_here) + bounded(event.offset)));
    }
}

Placement OffsetTracker::place(const Event& event) {
    if (event.call >= calls_.size()) {
        calls_.resize(event.call + 1);
    }
    if (calls_[event.call] == nullptr) {
        calls_[event.call] = &catalogue_.call(event.call);
    }
    Placement placement{calls_[event.call]};
    const Operation operation = placement.call->operation;
    if (operation == Operation::none || placement.call->layer > EventLayer::mpiio) {
        return placement;
    }
    const std::uint64_t key =
        std::uint64_t{event.thread} << 34U | static_cast<std::uint64_t>(placement.call->layer) << 32U | event.file;
    if (std::exchange(last_key_, key) != key) {
        last_stream_ = index_.insert(key);
        streams_.resize(index_.size());
    }
    placement.stream = last_stream_;
    Stream& stream = streams_[last_stream_];
    if (event.failed) {
        return placement;
    }
    if (is_transfer(operation)) {
        transfer(event, stream, placement);
    } else if (operation == Operation::seek) {
        seek(event, stream);
    } else if (operation == Operation::open || operation == Operation::close) {
        stream.last_byte = {};
        stream.has_moved = {};
        std::erase_if(stream.positions, [&](const auto& entry) { return entry.first == event.descriptor; });
        if (event.appends) {
            stream.position_of(event.descriptor) = stream.end;
        }
    }
    return placement;
}

} // namespace iosage::inline core
