#include "trace/preload/lane.h"

#include <algorithm>

#include "trace/preload/kernel.h"

namespace iosage::trace {
namespace {

void raise_to(std::atomic<std::uint64_t>& value, std::uint64_t least) {
    for (std::uint64_t seen = value; seen < least && !value.compare_exchange_weak(seen, least);) {
    }
}

char* put_sum(char* cursor, const Sum& sum) {
    *cursor++ = static_cast<char>(iotrace::Tag::sum);
    const Sum::Kind& kind = sum.kind;
    const std::int64_t numbers[] = {kind.function,
                                    kind.file,
                                    kind.target,
                                    kind.error,
                                    kind.open_bits,
                                    kind.bits,
                                    static_cast<std::int64_t>(sum.count),
                                    sum.start,
                                    sum.end - sum.start,
                                    sum.duration,
                                    sum.bytes,
                                    sum.requested,
                                    sum.reach};
    for (const std::int64_t number : numbers) {
        cursor = iotrace::put_number(cursor, static_cast<std::uint64_t>(number));
    }
    return cursor;
}

} // namespace

void Lane::begin(int owner) {
    // Unique on the node: no thread begins two in one nanosecond.
    id = static_cast<std::uint64_t>((now() ^ kernel(SYS_gettid) << 40) & INT64_MAX);
    origin = filled;
    process = owner;
}

int Lane::save(TraceFile& trace, FrameWriter write) {
    const std::uint64_t from = saved;
    const std::uint64_t calls = calls_filled;
    const std::uint64_t to = filled;
    const iotrace::FrameHeader header{.process = process, .lane = id, .position = from - origin};
    std::atomic_thread_fence(std::memory_order_acquire);
    if (saved != from) {
        // Another has saved meanwhile, and the lane may even have changed hands.
        return save(trace, write);
    }
    if (to <= from || to - from > ring_bytes) {
        return 0;
    }
    const std::uint64_t first = from % ring_bytes;
    const std::uint64_t unwrapped = std::min(to - from, ring_bytes - first);
    const int failure = write(trace, {header, {{ring + first, unwrapped}, {ring, to - from - unwrapped}}});
    if (failure == 0) {
        raise_to(calls_saved, calls);
        raise_to(saved, to);
    }
    return failure;
}

void Lane::flush_sums(TraceFile& trace, FrameWriter write) {
    bool can_save = true;
    for (Sum* sum = sums; sums_in_use > 0 && sum != std::end(sums); ++sum) {
        if (sum->count == 0) {
            continue;
        }
        can_save = can_save && (unsaved() <= most_unsaved || save(trace, write) == 0);
        if (can_save) {
            commit(put_sum(cursor(), *sum), sum->count);
        } else {
            lost += sum->count;
        }
        sum->count = 0;
    }
    sums_in_use = 0;
}

bool Lane::drain(TraceFile& trace, FrameWriter write) {
    flush_sums(trace, write);
    const bool is_saved = save(trace, write) == 0;
    lost += is_saved ? 0 : calls_filled - calls_saved;
    calls_saved = calls_filled.load();
    saved = filled.load();
    return is_saved;
}

} // namespace iosage::trace
