#include "formats/recorder/timestamps.h"

#include <array>
#include <cstring>

#include "base/units.h"
#include "formats/recorder/bounds.h"

namespace iosage::recorder {
namespace {

/// A thread's call may be stored after one that started later, and its step back wraps around. Only the top
/// sixteenth of the range (27 s by default) is read so, because a pause of minutes is at least as common.
constexpr std::int64_t longest_step_back = std::int64_t{1} << 28;
constexpr std::int64_t most_ticks = std::int64_t{1} << 62;

} // namespace

Timestamps::Timestamps(Section content, bool is_compressed, double tick_seconds)
    : content_(std::move(content)), stored_(content_.stream()), inflated_(stored_, Codec::zlib, content_.name()),
      source_(is_compressed ? static_cast<Stream&>(inflated_) : stored_), tick_seconds_(tick_seconds),
      buffer_(32 * KiB) {}

std::optional<Timestamps::Interval> Timestamps::next() {
    if (filled_ - position_ < pair_bytes) {
        refill();
        if (filled_ < pair_bytes) {
            return std::nullopt;
        }
    }
    // Both count from the start of the call before.
    std::array<std::uint32_t, 2> pair{};
    std::memcpy(pair.data(), &buffer_[position_], pair_bytes);
    position_ += pair_bytes;
    const auto [start, end] = pair;
    const std::int64_t signed_start = static_cast<std::int32_t>(start);
    const bool steps_back = signed_start < 0 && -signed_start <= std::min(longest_step_back, start_ticks_);
    start_ticks_ = std::min(start_ticks_ + (steps_back ? signed_start : std::int64_t{start}), most_ticks);
    return Interval{bounded_time(static_cast<double>(start_ticks_) * tick_seconds_),
                    bounded_time((end - start) * tick_seconds_)};
}

void Timestamps::refill() {
    filled_ -= position_;
    std::memmove(buffer_.data(), buffer_.data() + position_, filled_);
    position_ = 0;
    try {
        // One read at a time, so that an error does not take the pairs before it along.
        for (std::size_t count = 1; filled_ < pair_bytes && count > 0 && !damage_; filled_ += count) {
            count = source_.read(std::span(buffer_).subspan(filled_));
        }
    } catch (const Error& error) {
        damage_ = error;
    }
}

} // namespace iosage::recorder
