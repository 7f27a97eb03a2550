#include "forecast/analogues.h"

#include <algorithm>
#include <cmath>

namespace iosage::forecast {
namespace {

/// Falls like exp(-excess), at a fraction of its cost.
float fade(float excess) {
    const float root = 1 / (1 + excess / 8);
    const float fourth = root * root * root * root;
    return fourth * fourth + 1e-12F;
}

std::size_t grade_of(Distance best) {
    if (best.far < 1.0F) {
        return 0;
    }
    if (best.far < 3.0F && best.near < 0.25F) {
        return 1;
    }
    return best.near < 0.25F ? 2 : 3;
}

} // namespace

void Analogues::find(const CallMemory& memory, const CallMemory& present) {
    memory_ = &memory;
    last_known_ = memory.last();
    memory.find(present.last_contexts(), places_);
    matches_.clear();
    Distance best{INFINITY, INFINITY};
    KernelValues least{INFINITY, INFINITY, INFINITY, INFINITY};
    for (const std::uint32_t place : places_) {
        const auto [near, far] = memory.distance(place, present);
        best = {std::min(best.near, near), std::min(best.far, far)};
        // The factors were chosen on validation runs; halving or doubling one changes little.
        const KernelValues costs{4.0F * near, 16.0F * near + 0.25F * far, 0.3F * far, 12.0F * far};
        for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
            least[kernel] = std::min(least[kernel], costs[kernel]);
        }
        matches_.push_back({place, costs});
    }
    grade_ = grade_of(best);
    KernelValues sums{};
    for (Match& match : matches_) {
        for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
            match.weights[kernel] = fade(match.weights[kernel] - least[kernel]);
            sums[kernel] += match.weights[kernel];
        }
    }
    for (Match& match : matches_) {
        for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
            match.weights[kernel] /= sums[kernel];
        }
    }
}

Code Analogues::later(std::size_t place, std::size_t step) const {
    // If the present repeats a moment just past, the calls since then are a cycle that goes on.
    const std::size_t known = last_known_ - place;
    return memory_->code(place + (step <= known ? step : (step - 1) % known + 1));
}

void Analogues::vote(std::size_t step, const KernelValues& kernel_weights, std::span<float> votes) const {
    for (const auto& [place, weights] : matches_) {
        float weight = 0;
        for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
            weight += kernel_weights[kernel] * weights[kernel];
        }
        votes[later(place, step)] += weight;
    }
}

KernelValues Analogues::support(std::size_t step, Code code) const {
    KernelValues sums{};
    for (const auto& [place, weights] : matches_) {
        const float agrees = later(place, step) == code ? 1 : 0;
        for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
            sums[kernel] += agrees * weights[kernel];
        }
    }
    return sums;
}

} // namespace iosage::forecast
