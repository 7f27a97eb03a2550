#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace iosage::ml {

/// A block holds this many points, column after column. Each lane adds up its own columns from first to last, so
/// the width of the vectors changes no result, and rounding never puts a box further away than a point in it.
constexpr std::size_t lanes = 32;
using Lanes = std::array<float, lanes>;
/// Aligned so that no load straddles two cache lines.
struct alignas(64) BlockColumn {
    Lanes values;
};
/// A bit for each lane.
using LaneSet = std::uint32_t;

constexpr LaneSet first_lanes(std::size_t count) {
    return count == lanes ? ~LaneSet{0} : (LaneSet{1} << count) - 1;
}

template <typename Visit> void for_each_lane(LaneSet set, Visit visit) {
    for (; set != 0; set &= set - 1) {
        visit(static_cast<std::size_t>(std::countr_zero(set)));
    }
}

/// Manhattan distances from a block's points. They stop at the greatest float, so all are below infinity.
struct DistanceKernels {
    std::string_view name;
    /// `point` is a lane of another block. Returns the lanes that are nearer than `bound`.
    LaneSet (*to_point)(const float* block, const float* point, std::size_t columns, float bound, Lanes& distances);
    /// `box` has the least and the greatest value of each column in turn.
    void (*to_box)(const float* block, const float* box, std::size_t columns, Lanes& distances);
    /// The lanes in which `a` is less than `b`.
    LaneSet (*less)(const Lanes& a, const Lanes& b);
};

/// Those that this processor can run, the fastest last.
std::vector<DistanceKernels> distance_kernels();

} // namespace iosage::ml
