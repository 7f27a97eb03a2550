#pragma once

#include <vector>

#include "core/events.h"

namespace iosage::explore {

/// The union of many intervals, in bounded memory. Beyond half a million separate ones, the closest are joined
/// and keep only how much of their span they cover; an overlap with those is then an estimate.
class Intervals {
public:
    void add(Nanoseconds begin, Nanoseconds end);

    [[nodiscard]] bool empty() const { return pieces_.empty(); }
    double seconds();
    double seconds_within(Intervals& other);

private:
    struct Piece {
        Nanoseconds begin;
        Nanoseconds end;
        Nanoseconds covered;
    };

    /// Sorts the pieces, and joins those that are at most `gap` apart.
    void join(Nanoseconds gap);

    std::vector<Piece> pieces_;
};

} // namespace iosage::explore
