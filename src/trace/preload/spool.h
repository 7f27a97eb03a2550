#pragma once

#include <sys/uio.h>

#include <atomic>
#include <cstdint>
#include <span>

namespace iosage::trace {

/// Held by a thread of any process on the node, which may be killed or stopped with it.
class SharedLock {
public:
    /// Takes over from a thread that is gone. Gives up on one that keeps it for longer than `nanoseconds`.
    SharedLock(std::atomic<int>& holder, std::int64_t nanoseconds);
    SharedLock(const SharedLock&) = delete;
    SharedLock& operator=(const SharedLock&) = delete;
    ~SharedLock();

    explicit operator bool() const { return is_held_; }

private:
    std::atomic<int>& holder_;
    bool is_held_ = false;
};

/// Gathers a node's frames in memory, so that a shared file system gets a few large writes in place of one for each.
struct Spool {
    static constexpr std::uint64_t ring_bytes = 1U << 20U;
    enum class State : std::uint8_t { impossible, off, starting, on };

    std::atomic<State> state;
    /// No keeper will write it out any more.
    std::atomic<bool> is_abandoned;
    std::atomic<int> adder;
    std::atomic<int> writer;
    /// Each moves only when its step is complete, so a kill loses nothing. It may repeat a write.
    std::atomic<std::uint64_t> filled;
    std::atomic<std::uint64_t> written;
    alignas(4096) char ring[ring_bytes];

    /// Turns it on, if it is off and its memory can be had.
    void start();
    [[nodiscard]] std::uint64_t waiting() const { return filled.load() - written.load(); }
    /// Adds all the pieces, or none if there is no room.
    bool add(std::span<const iovec> pieces);
    /// What waits, in the two parts that a ring has. Hold `writer`.
    void peek(iovec (&parts)[2]);
};

} // namespace iosage::trace
