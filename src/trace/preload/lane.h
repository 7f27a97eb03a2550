#pragma once

#include <atomic>

#include "trace/preload/trace_file.h"

namespace iosage::trace {

/// Writes a frame to the trace. Returns 0 or an error number.
using FrameWriter = int (*)(TraceFile& trace, const Frame& frame);

/// Calls of one kind, which a trace that is past its budget keeps instead of the calls.
struct Sum {
    /// With numbers and slots that the lane has announced.
    struct Kind {
        /// The bytes of each call, or the negated number of their class.
        std::int64_t size;
        std::uint16_t function;
        std::uint16_t file;
        std::uint16_t target;
        std::uint16_t error;
        std::uint8_t bits;
        std::uint8_t open_bits;

        bool operator==(const Kind&) const = default;
    };

    Kind kind;
    /// 0 if the entry is free.
    std::uint64_t count;
    std::int64_t start;
    std::int64_t end;
    std::int64_t duration;
    std::int64_t bytes;
    std::int64_t requested;
    /// Where the furthest transfer ended.
    std::int64_t reach;
};

/// A ring of records that one thread fills. It lies in the node's pool if there is room, so that the keeper can
/// save it too. Both save without a lock: a reader takes each byte from the first frame that has it.
struct alignas(4096) Lane {
    /// A larger ring is emptied less often, and costs that memory for each thread.
    static constexpr std::uint64_t ring_bytes = 64U << 10U;
    /// A call with all that announces it. It is written in one piece, and wrapped around afterwards.
    static constexpr std::uint64_t longest_entry = 2560;
    static constexpr std::uint64_t most_unsaved = ring_bytes - longest_entry;
    static constexpr std::size_t most_sums = 256;

    /// Both lie between records. They go on from one owner to the next, so a save that is late does no harm.
    std::atomic<std::uint64_t> filled;
    std::atomic<std::uint64_t> saved;
    /// The calls in those bytes.
    std::atomic<std::uint64_t> calls_filled;
    std::atomic<std::uint64_t> calls_saved;
    /// Where the present owner began.
    std::uint64_t origin;
    std::uint64_t id;
    int process;
    /// If the process is found dead, the trace is whole and only lacks the exit.
    std::atomic<bool> needs_exit;
    /// Calls that found no room, and calls of this thread that have begun and were never recorded.
    std::uint64_t lost;
    std::uint64_t unfinished;
    std::size_t sums_in_use;
    /// For the sampler: the thread that fills it, or 0 if that is not to be sampled, and what it is doing.
    std::atomic<int> sampled_thread;
    std::atomic<iotrace::OpenCall> open_call;
    char ring[ring_bytes + longest_entry];
    Sum sums[most_sums];

    void begin(int owner);

    [[nodiscard]] std::uint64_t unsaved() const { return filled.load() - saved.load(); }
    /// Where the next entry goes, and then where it ended.
    [[nodiscard]] char* cursor() { return ring + filled.load(std::memory_order_relaxed) % ring_bytes; }
    void commit(const char* end, std::uint64_t calls) {
        const std::uint64_t before = filled.load(std::memory_order_relaxed);
        const auto length = static_cast<std::uint64_t>(end - ring);
        if (length > ring_bytes) {
            std::memcpy(ring, ring + ring_bytes, length - ring_bytes);
        }
        filled.store(before + length - before % ring_bytes, std::memory_order_release);
        calls_filled.store(calls_filled.load(std::memory_order_relaxed) + calls, std::memory_order_release);
    }

    /// Returns 0 or an error number.
    int save(TraceFile& trace, FrameWriter write);
    /// The rest is for the owner, or for whoever finds it dead. This moves the sums into the ring.
    void flush_sums(TraceFile& trace, FrameWriter write);
    /// Leaves nothing unsaved. What cannot be saved is added to `lost`, and makes it return false.
    bool drain(TraceFile& trace, FrameWriter write);
};

} // namespace iosage::trace
