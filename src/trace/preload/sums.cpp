#include <algorithm>

#include "trace/preload/kernel.h"
#include "trace/preload/recorder.h"

namespace iosage::trace {

struct Recorder::Order {
    std::uint64_t key;
    /// For reads and for writes.
    std::int64_t last_byte[2];
    bool has_moved[2];
    /// 1 for a read, 2 for a write.
    std::uint8_t last_direction;
};

namespace {

using namespace iotrace;

constexpr std::size_t most_orders = 8192;
/// How far a search in one of the tables goes.
constexpr std::uint32_t most_probes = 8;
/// Among this many sums, each size has its own. Later sizes share one with their class.
constexpr std::size_t sums_by_size = 32;

/// Darshan's classes, so that the mean of a sum lies in the class of all its calls.
std::int64_t size_class(std::int64_t size) {
    constexpr std::int64_t edges[] = {100,     1 << 10,  10 << 10,  100 << 10, 1 << 20,
                                      4 << 20, 10 << 20, 100 << 20, 1 << 30};
    return -1 - std::count_if(std::begin(edges), std::end(edges), [size](std::int64_t edge) { return size > edge; });
}

/// The sum of that kind, or the free entry for it.
Sum& find_sum(Lane& lane, const Sum::Kind& kind) {
    const std::uint64_t mixed = static_cast<std::uint64_t>(kind.size) << 32U ^ std::uint64_t{kind.function} << 20U ^
                                std::uint64_t{kind.file} << 8U ^ kind.bits;
    for (std::uint64_t place = mixed * 0x9E3779B97F4A7C15U >> 56U;; ++place) {
        if (Sum& sum = lane.sums[place % Lane::most_sums]; sum.count == 0 || sum.kind == kind) {
            return sum;
        }
    }
}

/// The longer a thread runs, the more time one sum spans, so a trace of sums all but stops growing.
std::int64_t span_of_sums(std::int64_t age, Detail detail) {
    return detail == Detail::sums_by_file ? std::max<std::int64_t>(50'000'000, age / 32)
                                          : std::max<std::int64_t>(1'000'000'000, age / 2);
}

} // namespace

void Recorder::flush_sums() {
    shielded([this] {
        lane_->flush_sums(node.pool->trace, deliver);
        std::fill(std::begin(is_pinned_), std::end(is_pinned_), false);
    });
}

/// As `slot_of`, but two names that collide get a slot each. Empty if none can be had before a flush.
std::optional<std::uint16_t> Recorder::pinned_slot_of(const Name* name, Detail detail) {
    if (name == nullptr) {
        return 0;
    }
    std::optional<std::uint32_t> vacant;
    for (std::uint32_t probe = 0; probe < most_probes; ++probe) {
        const std::uint32_t slot = (name->first_slot() + probe) % name_slots;
        if (context_.slots[slot] == name->hash()) {
            is_pinned_[slot] = true;
            return slot + 1;
        }
        const bool is_better = !vacant || (context_.slots[slot] == 0 && context_.slots[*vacant] != 0);
        vacant = !is_pinned_[slot] && is_better ? slot : vacant;
    }
    if (detail == Detail::sums_by_folder) {
        folder_.set_to_folder_of(*name, this_process->pid);
        return pinned_slot_of(&folder_, Detail::sums_by_file);
    }
    if (!vacant || !begin_entry()) {
        return std::nullopt;
    }
    put_name(*name, *vacant);
    end_entry(0);
    is_pinned_[*vacant] = true;
    return *vacant + 1;
}

/// Judges a transfer as the reader's `OffsetTracker` would, which no longer sees each offset.
std::uint8_t Recorder::follow_order(const Call& call) {
    if (call.effect == Effect::none || call.file == nullptr || call.error != 0) {
        return 0;
    }
    if (orders_ == nullptr && (orders_ = static_cast<Order*>(map_memory(most_orders * sizeof(Order)))) == nullptr) {
        return 0;
    }
    const std::uint64_t key = call.file->hash() ^ static_cast<std::uint64_t>(call.function->layer);
    Order* const group = orders_ + (key ^ key >> 32U) % (most_orders / most_probes) * most_probes;
    Order* order = std::find_if(group, group + most_probes,
                                [key](const Order& known) { return known.key == key || known.key == 0; });
    order = order != group + most_probes ? order : group + static_cast<std::uint64_t>(call.end) % most_probes;
    if (order->key != key || call.effect == Effect::opens_or_closes) {
        *order = {.key = key, .last_direction = order->key == key ? order->last_direction : std::uint8_t{0}};
    }
    if (call.effect == Effect::opens_or_closes) {
        return 0;
    }
    const std::size_t side = call.function->reads ? 0 : 1;
    // Of the characters that are one call here, only the first can have switched.
    unsigned bits = order->last_direction == 2 - side && call.count == 1 ? unsigned{switch_direction} : 0U;
    order->last_direction = static_cast<std::uint8_t>(side + 1);
    if (call.offset >= 0) {
        const auto bit = [](bool is_set, SumBits value) { return is_set ? unsigned{value} : 0U; };
        const std::int64_t last = order->last_byte[side];
        bits |= are_placed | bit(call.offset > last, are_sequential) | bit(call.offset - 1 == last, are_consecutive) |
                bit(call.offset <= last && order->has_moved[side] && call.offset > 0, are_backward) |
                bit(call.offset % 4096 != 0, are_misaligned);
        order->last_byte[side] = (call.offset & INT64_MAX >> 1) + call.size - 1;
        order->has_moved[side] = true;
    }
    return static_cast<std::uint8_t>(bits);
}

Sum& Recorder::sum_for(Sum::Kind kind, const Call& call) {
    Sum* sum = &find_sum(*lane_, kind);
    if (sum->count == 0 && lane_->sums_in_use >= sums_by_size) {
        kind.size = size_class(kind.size);
        sum = &find_sum(*lane_, kind);
    }
    if (sum->count == 0) {
        *sum = {.kind = kind, .start = call.start};
        ++lane_->sums_in_use;
    }
    return *sum;
}

void Recorder::add_to_sums(const Call& call, Detail detail) {
    if (call.end >= sums_due_ || lane_->sums_in_use >= Lane::most_sums * 3 / 4) {
        flush_sums();
        sums_began_ = sums_began_ == 0 ? call.end : sums_began_;
        sums_due_ = call.end + span_of_sums(call.end - sums_began_, detail);
    }
    if (!begin_entry()) {
        lane_->lost += call.count;
        return;
    }
    announce(*call.function);
    end_entry(0);
    std::optional<std::uint16_t> file;
    std::optional<std::uint16_t> target;
    for (int attempt = 0; !file || !target; ++attempt) {
        if (attempt == 1) {
            flush_sums();
        } else if (attempt == 2) {
            lane_->lost += call.count;
            return;
        }
        file = pinned_slot_of(call.file, detail);
        target = pinned_slot_of(call.target, detail);
    }
    last_summed_file_ = *file;
    // The offsets of many files would look like repeats within one.
    const bool is_folded = *file != 0 && context_.slots[*file - 1] != call.file->hash();
    Sum& sum = sum_for({call.count == 1 ? call.size : call.size / call.count,
                        static_cast<std::uint16_t>(call.function->number()), *file, *target,
                        static_cast<std::uint16_t>(call.error), is_folded ? std::uint8_t{0} : follow_order(call),
                        call.open_bits},
                       call);
    sum.end = std::max(sum.end, call.end);
    sum.duration += call.end - call.start;
    sum.bytes += call.size;
    sum.requested = call.effect == Effect::transfers ? sum.requested + (call.requested & INT64_MAX >> 24)
                                                     : std::max(sum.requested, call.requested);
    sum.reach = std::max(sum.reach, call.offset < 0 ? 0 : (call.offset & INT64_MAX >> 1) + call.size);
    // The entry counts from here on, for a signal handler and for the keeper.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    sum.count += call.count;
}

} // namespace iosage::trace
