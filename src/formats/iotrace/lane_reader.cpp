#include "formats/iotrace/lane_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"

namespace iosage::iotrace {
namespace {

constexpr std::uint32_t unannounced = UINT32_MAX;

std::int64_t at_most(std::uint64_t value, std::int64_t limit) {
    return static_cast<std::int64_t>(std::min(value, static_cast<std::uint64_t>(limit)));
}

/// Sums wrap around, as they do in the writer.
std::uint64_t moved_by(std::uint64_t value, std::uint64_t encoded_step) {
    return value + static_cast<std::uint64_t>(unzigzag(encoded_step));
}

void set_error(Event& event, std::uint64_t error) {
    event.error = static_cast<std::uint16_t>(error);
    event.failed = true;
}

void set_flags(Event& event, std::uint64_t flags) {
    event.appends = (flags & appends) != 0;
    event.syncs_writes = (flags & syncs_writes) != 0;
}

/// Hands a sum on as events of equal shares, which lie evenly over the time from its first call to its last.
/// Its `offset` is where its furthest transfer ended.
void spread(Event sum, std::int64_t calls, Nanoseconds span, bool is_transfer, EventBatcher& events) {
    // More pieces spread a sum more evenly over time, and make more events.
    constexpr std::int64_t most_pieces = 512;
    // Finer than the time bins of any view, which would otherwise show the gaps as phases.
    const Nanoseconds shortest_piece = std::max<Nanoseconds>(1'000'000, (sum.start + span) / 2048);
    const std::int64_t pieces =
        std::max(std::min({calls, most_pieces, span / shortest_piece + 1}), calls / INT32_MAX + 1);
    for (std::int64_t left = pieces; left > 0; --left) {
        Event piece = sum;
        piece.count = static_cast<std::uint32_t>(calls / left);
        const auto take = [&](std::int64_t& total) {
            const std::int64_t share = total / calls * piece.count + std::min<std::int64_t>(total % calls, piece.count);
            total -= share;
            return share;
        };
        piece.duration = take(sum.duration);
        piece.size = take(sum.size);
        if (sum.offset != unknown_offset) {
            piece.offset = std::max<std::int64_t>(0, sum.offset - piece.size / piece.count);
        }
        piece.requested = is_transfer ? take(sum.requested) : sum.requested;
        piece.start +=
            left == 1 && pieces > 1 ? std::max<Nanoseconds>(0, span - piece.duration) : span / pieces * (pieces - left);
        calls -= piece.count;
        events.add(piece);
    }
}

} // namespace

std::uint32_t LaneReader::file_in(std::uint64_t slot) {
    const auto found = context_.slots.find(slot);
    if (found == context_.slots.end() || !context_.thread) {
        return Catalogue::no_file;
    }
    std::optional<std::uint32_t>& file = found->second.file;
    return file ? *file : file.emplace(target_.catalogue.add_file(found->second.name));
}

void LaneReader::read_function() {
    const std::uint64_t function = number();
    const std::uint64_t layer = number();
    const std::string_view name = text();
    is_sound_ = is_sound_ && function < most_functions && layer <= static_cast<std::uint64_t>(Layer::no_file);
    if (is_sound_) {
        constexpr std::array layers{EventLayer::posix, EventLayer::stdio, EventLayer::mpiio, EventLayer::region};
        context_.calls.resize(std::max(context_.calls.size(), function + 1), unannounced);
        context_.calls[function] = target_.catalogue.add_call(name, layers[layer]);
    }
}

void LaneReader::read_name() {
    const std::uint64_t slot = number();
    const std::uint64_t shared = number();
    const std::string_view suffix = text();
    is_sound_ = is_sound_ && slot > 0 && slot <= name_slots && shared <= longest_name && suffix.size() <= longest_name;
    if (is_sound_) {
        context_.last_name.resize(shared);
        context_.slots[slot] = {context_.last_name.append(suffix), std::nullopt};
        context_.file = slot == context_.slot ? unannounced : context_.file;
    }
}

void LaneReader::read_stack() {
    const double seconds = to_seconds(at_most(number(), limits::longest_time));
    const CallStack stack = std::exchange(context_.stack, {});
    const std::uint32_t named = std::exchange(context_.target, Catalogue::no_file);
    sampled_file_ = named == Catalogue::no_file ? sampled_file_ : named;
    if (is_sound_ && context_.thread && !stack.empty()) {
        target_.stacks[stack][target_.catalogue.file(sampled_file_)] += seconds;
    }
}

void LaneReader::read_tagged(Tag tag) {
    switch (tag) {
    case Tag::thread:
        context_ = {};
        context_.thread = target_.catalogue.add_thread(target_.process, at_most(number(), INT64_MAX));
        return;
    case Tag::function:
        return read_function();
    case Tag::name:
        return read_name();
    case Tag::target:
        context_.target = file_in(number());
        return;
    case Tag::frame: {
        const auto module = context_.slots.find(number());
        context_.stack.push_back({module == context_.slots.end() ? program_ : module->second.name, number()});
        is_sound_ = is_sound_ && context_.stack.size() <= limits::stack_frames;
        return;
    }
    case Tag::stack:
        return read_stack();
    case Tag::lost:
        target_.lost_calls += static_cast<std::uint64_t>(at_most(number(), INT32_MAX));
        return;
    case Tag::sum:
        return read_sum();
    }
    is_sound_ = false;
}

Nanoseconds LaneReader::since_origin(std::uint64_t time) const {
    return std::clamp(static_cast<Nanoseconds>(time - static_cast<std::uint64_t>(target_.origin)),
                      -nanoseconds_per_second, limits::longest_time);
}

bool LaneReader::identify(Event& event, std::uint64_t function) {
    if (!context_.thread) {
        return false;
    }
    event.thread = *context_.thread;
    event.call = function < context_.calls.size() ? context_.calls[function] : unannounced;
    is_sound_ = is_sound_ && event.call != unannounced;
    return is_sound_;
}

void LaneReader::read_sum() {
    // No thread makes more calls in the time that one sum spans.
    constexpr std::int64_t most_calls = std::int64_t{1} << 40;
    Event sum;
    const std::uint64_t function = number();
    sum.file = file_in(number());
    sum.target = file_in(number());
    if (const std::uint64_t error = number(); error != 0) {
        set_error(sum, error);
    }
    set_flags(sum, number());
    const std::uint64_t bits = number();
    sum.traits = {true,
                  (bits & are_sequential) != 0,
                  (bits & are_consecutive) != 0,
                  (bits & are_backward) != 0,
                  (bits & are_misaligned) != 0,
                  (bits & switch_direction) != 0};
    const std::int64_t calls = std::max<std::int64_t>(1, at_most(number(), most_calls));
    sum.start = since_origin(number());
    const Nanoseconds span = at_most(number(), limits::longest_time - sum.start);
    sum.duration = at_most(number(), limits::longest_time);
    sum.size = at_most(number(), limits::largest_transfer);
    sum.requested = at_most(number(), INT64_MAX);
    if (const std::int64_t reach = at_most(number(), INT64_MAX / 2); (bits & are_placed) != 0) {
        sum.offset = reach;
    }
    if (identify(sum, function)) {
        spread(sum, calls, span, is_transfer(target_.catalogue.call(sum.call).operation), target_.events);
    }
}

void LaneReader::read_extras(Event& event) {
    const std::uint8_t bits = byte();
    if ((bits & has_requested) != 0) {
        event.requested = at_most(number(), INT64_MAX);
    }
    if ((bits & has_error) != 0) {
        set_error(event, number());
    }
    if ((bits & has_count) != 0) {
        event.count = static_cast<std::uint32_t>(std::max<std::int64_t>(1, at_most(number(), UINT32_MAX)));
    }
    if ((bits & has_flags) != 0) {
        set_flags(event, number());
    }
}

void LaneReader::read_call(std::uint8_t bits) {
    Context& known = context_;
    const std::uint64_t function = number();
    const std::uint64_t start = moved_by(known.last_end, number());
    const std::uint64_t duration = number();
    known.last_end = start + duration;
    if ((bits & has_file) != 0) {
        known.slot = number();
        known.file = unannounced;
    }
    known.file = known.file == unannounced ? file_in(known.slot) : known.file;
    known.descriptor = (bits & has_descriptor) != 0 ? static_cast<std::int32_t>(unzigzag(number())) : known.descriptor;
    known.size = (bits & has_size) != 0 ? number() : known.size;
    Event event;
    event.start = since_origin(start);
    event.duration = at_most(duration, limits::longest_time);
    event.requested = event.size = at_most(known.size, limits::largest_transfer);
    if ((bits & is_placed) != 0) {
        const std::uint64_t offset = (bits & has_jump) != 0 ? moved_by(known.next_offset, number()) : known.next_offset;
        event.offset = at_most(offset, INT64_MAX);
        known.next_offset = (offset & INT64_MAX >> 1) + known.size;
    }
    if ((bits & has_extras) != 0) {
        read_extras(event);
    }
    sampled_file_ = event.file = known.file;
    event.target = std::exchange(known.target, Catalogue::no_file);
    event.descriptor = known.descriptor;
    if (identify(event, function)) {
        target_.events.add(event);
    }
}

void LaneReader::read(std::string_view bytes, std::uint64_t position) {
    // Each record builds on those before it, so after a gap only the next thread makes sense.
    const auto lose_track = [this] {
        target_.is_damaged = true;
        context_ = {};
    };
    if (position > position_) {
        lose_track();
        position_ = position;
    }
    rest_ = bytes.substr(std::min<std::uint64_t>(bytes.size(), position_ - position));
    position_ += rest_.size();
    for (is_sound_ = true; is_sound_ && !rest_.empty();) {
        if (const std::uint8_t first = byte(); (first & call_bit) != 0) {
            read_call(first);
        } else {
            read_tagged(static_cast<Tag>(first));
        }
    }
    if (!is_sound_) {
        lose_track();
    }
}

} // namespace iosage::iotrace
