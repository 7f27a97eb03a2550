#include "support/ml/distance_kernels.h"

#include <cstring>
#include <limits>

namespace iosage::ml {
namespace {

using Floats4 = float __attribute__((vector_size(16)));

/// Inlined, so that it is compiled for its caller's instruction set. The loops over a block's vectors are unrolled
/// to keep the sums in registers.
template <typename Floats> struct Kernels {
    using Bits = decltype(Floats{} < Floats{});
    static constexpr std::size_t width = sizeof(Floats) / sizeof(float);
    static constexpr std::size_t vectors = lanes / width;

    [[gnu::always_inline]] static LaneSet less(const float* a, const float* b, std::size_t b_step) {
        Bits bit{};
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < width; ++lane) {
            bit[lane] = 1 << lane;
        }
        Bits found{};
#pragma GCC unroll 8
        for (std::size_t at = 0; at < vectors; ++at) {
            Floats left;
            Floats right;
            std::memcpy(&left, a + at * width, sizeof left);
            std::memcpy(&right, b + at * b_step, sizeof right);
            found |= (left < right) & (bit << static_cast<int>(at * width));
        }
        int set = 0;
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < width; ++lane) {
            set |= found[lane];
        }
        return static_cast<LaneSet>(set);
    }

    template <bool is_box>
    [[gnu::always_inline]] static void measure(const float* block, const float* other, std::size_t columns,
                                               Lanes& distances) {
        Floats sums[vectors] = {};
        for (std::size_t column = 0; column < columns; ++column, block += lanes, other += is_box ? 2 : lanes) {
            // Subtracting a vector of zeros spreads a number over the lanes.
            const Floats low = other[0] - Floats{};
            const Floats high = other[is_box ? 1 : 0] - Floats{};
#pragma GCC unroll 8
            for (std::size_t at = 0; at < vectors; ++at) {
                Floats values;
                std::memcpy(&values, block + at * width, sizeof values);
                Floats nearest = low;
                if constexpr (is_box) {
                    nearest = values > low ? values : low;
                    nearest = nearest < high ? nearest : high;
                }
                constexpr int without_sign = std::numeric_limits<int>::max();
                sums[at] += reinterpret_cast<Floats>(reinterpret_cast<Bits>(nearest - values) & without_sign);
            }
        }
        const Floats most = std::numeric_limits<float>::max() - Floats{};
#pragma GCC unroll 8
        for (std::size_t at = 0; at < vectors; ++at) {
            const Floats sum = sums[at] < most ? sums[at] : most;
            std::memcpy(distances.data() + at * width, &sum, sizeof sum);
        }
    }

    [[gnu::always_inline]] static LaneSet to_point(const float* block, const float* point, std::size_t columns,
                                                   float bound, Lanes& distances) {
        measure<false>(block, point, columns, distances);
        const Floats bounds = bound - Floats{};
        return less(distances.data(), reinterpret_cast<const float*>(&bounds), 0);
    }
};

namespace portable {

using Own = Kernels<Floats4>;

LaneSet to_point(const float* block, const float* point, std::size_t columns, float bound, Lanes& distances) {
    return Own::to_point(block, point, columns, bound, distances);
}

void to_box(const float* block, const float* box, std::size_t columns, Lanes& distances) {
    Own::measure<true>(block, box, columns, distances);
}

LaneSet less(const Lanes& a, const Lanes& b) {
    return Own::less(a.data(), b.data(), Own::width);
}

} // namespace portable

#ifdef __x86_64__
namespace avx2 {

using Floats8 = float __attribute__((vector_size(32)));
using Own = Kernels<Floats8>;

[[gnu::target("avx2")]] LaneSet to_point(const float* block, const float* point, std::size_t columns, float bound,
                                         Lanes& distances) {
    return Own::to_point(block, point, columns, bound, distances);
}

[[gnu::target("avx2")]] void to_box(const float* block, const float* box, std::size_t columns, Lanes& distances) {
    Own::measure<true>(block, box, columns, distances);
}

[[gnu::target("avx2")]] LaneSet less(const Lanes& a, const Lanes& b) {
    return Own::less(a.data(), b.data(), Own::width);
}

} // namespace avx2
#endif

} // namespace

std::vector<DistanceKernels> distance_kernels() {
    std::vector<DistanceKernels> kernels{{"portable", portable::to_point, portable::to_box, portable::less}};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        kernels.push_back({"avx2", avx2::to_point, avx2::to_box, avx2::less});
    }
#endif
    return kernels;
}

} // namespace iosage::ml
