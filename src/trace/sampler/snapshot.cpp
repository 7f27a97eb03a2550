#include "trace/sampler/snapshot.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>

namespace iosage::sampler {
namespace {

/// The thread's CPU time from a request to its snapshot. Without root, one is taken only outside the kernel, and
/// until then the timer fires again at this interval, at the thread's cost.
constexpr std::uint64_t delay = 50'000;
/// It reaches from within HDF5 or a compressor to their caller. The kernel counts the ring as locked memory.
constexpr std::uint32_t stack_bytes = 28U << 10U;

/// The kernel's numbers, in the order in which it gives them.
#ifdef __aarch64__
constexpr std::uint64_t register_mask = 0xFULL << 29U;
constexpr std::array register_order{&Registers::frame, &Registers::link, &Registers::stack, &Registers::instruction};
#else
constexpr std::uint64_t register_mask = 0x7U << 6U;
constexpr std::array register_order{&Registers::frame, &Registers::stack, &Registers::instruction};
#endif

std::size_t page_bytes() {
    return static_cast<std::size_t>(::getpagesize());
}

Snapshot decode(std::span<const char> record, SnapshotEvent::Moment moment) {
    const auto next = [&] {
        std::uint64_t word = 0;
        if (record.size() >= sizeof word) {
            std::memcpy(&word, record.data(), sizeof word);
            record = record.subspan(sizeof word);
        }
        return word;
    };
    Snapshot snapshot;
    if (moment == SnapshotEvent::Moment::next_page_fault) {
        snapshot.address = next();
        return snapshot;
    }
    snapshot.was_in_kernel = next() >= 2 * delay - delay / 10;
    if (next() == PERF_SAMPLE_REGS_ABI_64) {
        for (const auto field : register_order) {
            snapshot.registers.*field = next();
        }
        const std::size_t room = next();
        const std::span<const char> stack = record.first(std::min(room, record.size()));
        record = record.subspan(stack.size());
        snapshot.stack = stack.first(std::min<std::size_t>(next(), stack.size()));
    }
    return snapshot;
}

} // namespace

SnapshotEvent::SnapshotEvent(int thread, Moment moment) : moment_(moment) {
    const bool is_timed = moment == Moment::at_once;
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.config = is_timed ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
    wanted.sample_period = is_timed ? delay : 1;
    wanted.sample_type =
        is_timed ? PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : PERF_SAMPLE_ADDR;
    wanted.sample_regs_user = is_timed ? register_mask : 0;
    wanted.sample_stack_user = is_timed ? stack_bytes : 0;
    wanted.disabled = wanted.exclude_kernel = wanted.exclude_hv = 1;
    event_ =
        Descriptor(static_cast<int>(::syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC)));
    ring_bytes_ = std::max<std::size_t>(page_bytes(), is_timed ? std::bit_ceil(stack_bytes) : 0);
    void* ring = event_.is_open()
                     ? ::mmap(nullptr, page_bytes() + ring_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(), 0)
                     : MAP_FAILED;
    failure_ = ring == MAP_FAILED ? errno : 0;
    ring_ = ring == MAP_FAILED ? nullptr : ring;
}

SnapshotEvent::~SnapshotEvent() {
    if (ring_ != nullptr) {
        ::munmap(ring_, page_bytes() + ring_bytes_);
    }
}

void SnapshotEvent::request() {
    if (ring_ == nullptr) {
        return;
    }
    auto* state = static_cast<perf_event_mmap_page*>(ring_);
    // One that came just as its request was withdrawn has paid that debt.
    if (is_ready()) {
        std::atomic_ref(state->data_tail).store(state->data_head);
        is_owed_ = false;
    }
    ::ioctl(event_.get(), PERF_EVENT_IOC_RESET, 0);
    ::ioctl(event_.get(), is_owed_ ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_REFRESH, is_owed_ ? 0 : 1);
}

bool SnapshotEvent::is_ready() const {
    auto* state = static_cast<perf_event_mmap_page*>(ring_);
    return state != nullptr && std::atomic_ref(state->data_head).load() != state->data_tail;
}

bool SnapshotEvent::has_run() const {
    std::uint64_t time = 0;
    return ::read(event_.get(), &time, sizeof time) == sizeof time && time >= delay;
}

std::optional<Snapshot> SnapshotEvent::collect() {
    if (ring_ == nullptr) {
        return std::nullopt;
    }
    auto* state = static_cast<perf_event_mmap_page*>(ring_);
    const auto copy = [&](std::uint64_t position, void* to, std::size_t length) {
        const char* data = static_cast<const char*>(ring_) + page_bytes();
        const std::size_t first = std::min(length, ring_bytes_ - position % ring_bytes_);
        std::memcpy(to, data + position % ring_bytes_, first);
        std::memcpy(static_cast<char*>(to) + first, data, length - first);
    };
    const std::uint64_t head = std::atomic_ref(state->data_head).load();
    std::optional<Snapshot> snapshot;
    perf_event_header header{};
    for (std::uint64_t at = state->data_tail; at < head && !snapshot; at += std::max<std::size_t>(header.size, 8)) {
        copy(at, &header, sizeof header);
        if (header.type == PERF_RECORD_SAMPLE && header.size > sizeof header && header.size <= ring_bytes_) {
            record_.resize(header.size - sizeof header);
            copy(at + sizeof header, record_.data(), record_.size());
            snapshot = decode(record_, moment_);
        }
    }
    std::atomic_ref(state->data_tail).store(head);
    is_owed_ = !snapshot;
    if (is_owed_) {
        ::ioctl(event_.get(), PERF_EVENT_IOC_DISABLE, 0);
    }
    return snapshot;
}

} // namespace iosage::sampler
