#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/inflate.h"
#include "core/events.h"
#include "formats/recorder/sections.h"

namespace iosage::recorder {

/// Streams the times of one rank's calls.
class Timestamps {
public:
    static constexpr std::uint64_t pair_bytes = 8;

    struct Interval {
        Nanoseconds start = 0;
        Nanoseconds duration = 0;
    };

    Timestamps(Section content, bool is_compressed, double tick_seconds);

    /// Empty at the end, or where the file is damaged.
    std::optional<Interval> next();
    /// Why `next` gave nothing, unless it met the proper end.
    [[nodiscard]] const std::optional<Error>& damage() const { return damage_; }

private:
    void refill();

    Section content_;
    RangeStream stored_;
    InflatingStream inflated_;
    Stream& source_;
    double tick_seconds_;
    std::vector<char> buffer_;
    std::size_t position_ = 0;
    std::size_t filled_ = 0;
    std::int64_t start_ticks_ = 0;
    std::optional<Error> damage_;
};

} // namespace iosage::recorder
