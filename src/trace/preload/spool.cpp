#include "trace/preload/spool.h"

#include <algorithm>

#include "trace/preload/kernel.h"

namespace iosage::trace {

SharedLock::SharedLock(std::atomic<int>& holder, std::int64_t nanoseconds) : holder_(holder) {
    constexpr std::int64_t longest_pause = 2'000'000;
    const auto thread = static_cast<int>(kernel(SYS_gettid));
    std::int64_t pause = 10'000;
    for (int seen = 0; !(is_held_ = holder.compare_exchange_strong(seen, thread)) && nanoseconds > 0;) {
        if (seen != 0 && kernel(SYS_kill, seen, 0) != -ESRCH) {
            sleep_for(pause);
            nanoseconds -= pause;
            pause = std::min(2 * pause, longest_pause);
            seen = 0;
        }
    }
}

SharedLock::~SharedLock() {
    if (is_held_) {
        holder_ = 0;
    }
}

void Spool::start() {
    if (State off = State::off; state.compare_exchange_strong(off, State::starting)) {
        state = back_with_pages(ring, ring_bytes) ? State::on : State::impossible;
    }
}

bool Spool::add(std::span<const iovec> pieces) {
    // Another holds it only for one copy.
    const SharedLock lock(adder, 200'000'000);
    std::uint64_t end = filled;
    for (const iovec& piece : pieces) {
        if (!lock || end + piece.iov_len - written > ring_bytes) {
            return false;
        }
        const auto* bytes = static_cast<const char*>(piece.iov_base);
        const std::uint64_t unwrapped = std::min<std::uint64_t>(piece.iov_len, ring_bytes - end % ring_bytes);
        std::copy(bytes, bytes + unwrapped, ring + end % ring_bytes);
        std::copy(bytes + unwrapped, bytes + piece.iov_len, ring);
        end += piece.iov_len;
    }
    filled = end;
    return true;
}

void Spool::peek(iovec (&parts)[2]) {
    const std::uint64_t bytes = waiting();
    const std::uint64_t first = written % ring_bytes;
    parts[0] = {ring + first, std::min(bytes, ring_bytes - first)};
    parts[1] = {ring, bytes - parts[0].iov_len};
}

} // namespace iosage::trace
