#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/descriptor.h"

namespace iosage::sampler {

struct Registers {
    std::uint64_t instruction = 0;
    std::uint64_t stack = 0;
    std::uint64_t frame = 0;
    /// Only Arm has the return address in a register.
    std::uint64_t link = 0;
};

/// What a thread was doing at one moment.
struct Snapshot {
    Registers registers;
    /// From the stack pointer up.
    std::span<const char> stack;
    /// It was in the kernel when it was asked, and the rest is from its first moment back.
    bool was_in_kernel = false;
    /// Of a page fault.
    std::uint64_t address = 0;
};

/// Has the kernel copy a running thread's registers and stack, once for each request. The thread is not stopped and
/// gets no signal, and its own timers and profilers are not touched.
class SnapshotEvent {
public:
    enum class Moment : std::uint8_t { at_once, next_page_fault };

    SnapshotEvent(int thread, Moment moment);
    SnapshotEvent(const SnapshotEvent&) = delete;
    SnapshotEvent& operator=(const SnapshotEvent&) = delete;
    ~SnapshotEvent();

    /// 0, or the error number with which the system has refused it.
    [[nodiscard]] int failure() const { return failure_; }

    void request();
    [[nodiscard]] bool is_ready() const;
    /// Valid until the next request. Empty if the thread has not got there, and the request is then withdrawn.
    std::optional<Snapshot> collect();
    /// Whether the thread has had a core for long enough since the last request.
    [[nodiscard]] bool has_run() const;

private:
    Moment moment_;
    Descriptor event_;
    int failure_ = 0;
    void* ring_ = nullptr;
    std::size_t ring_bytes_ = 0;
    /// The kernel has one left to take, from a request that was withdrawn.
    bool is_owed_ = false;
    std::vector<char> record_;
};

} // namespace iosage::sampler
