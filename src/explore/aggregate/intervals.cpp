#include "explore/aggregate/intervals.h"

#include <algorithm>

namespace iosage::explore {
namespace {

/// More pieces keep the union exact for longer, and take more memory.
constexpr std::size_t most_pieces = std::size_t{1} << 19U;

} // namespace

void Intervals::join(Nanoseconds gap) {
    const auto is_earlier = [](const Piece& a, const Piece& b) { return a.begin < b.begin; };
    if (!std::is_sorted(pieces_.begin(), pieces_.end(), is_earlier)) {
        std::sort(pieces_.begin(), pieces_.end(), is_earlier);
    }
    std::size_t kept = 0;
    for (const Piece piece : pieces_) {
        if (kept == 0 || piece.begin - pieces_[kept - 1].end > gap) {
            pieces_[kept++] = piece;
            continue;
        }
        Piece& last = pieces_[kept - 1];
        last.end = std::max(last.end, piece.end);
        last.covered = std::min(last.covered + piece.covered, last.end - last.begin);
    }
    pieces_.resize(kept);
}

void Intervals::add(Nanoseconds begin, Nanoseconds end) {
    if (end <= begin) {
        return;
    }
    pieces_.push_back({begin, end, end - begin});
    if (pieces_.size() == most_pieces) {
        constexpr Nanoseconds first_gap = 1000;
        join(0);
        for (Nanoseconds gap = first_gap; pieces_.size() > most_pieces / 2; gap *= 4) {
            join(gap);
        }
    }
}

double Intervals::seconds() {
    join(0);
    Nanoseconds sum = 0;
    for (const Piece& piece : pieces_) {
        sum += piece.covered;
    }
    return to_seconds(sum);
}

double Intervals::seconds_within(Intervals& other) {
    join(0);
    other.join(0);
    const auto density = [](const Piece& piece) {
        return static_cast<double>(piece.covered) / static_cast<double>(piece.end - piece.begin);
    };
    double sum = 0;
    auto own = pieces_.begin();
    auto theirs = other.pieces_.begin();
    while (own != pieces_.end() && theirs != other.pieces_.end()) {
        const Nanoseconds common = std::min(own->end, theirs->end) - std::max(own->begin, theirs->begin);
        sum += to_seconds(std::max<Nanoseconds>(0, common)) * density(*own) * density(*theirs);
        ++(own->end < theirs->end ? own : theirs);
    }
    return sum;
}

} // namespace iosage::explore
