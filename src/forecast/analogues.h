#pragma once

#include "forecast/call_memory.h"

namespace iosage::forecast {

/// Ways to weigh an earlier moment by its distance: by the near or the far one, leniently or strictly.
inline constexpr std::size_t kernel_count = 4;
using KernelValues = std::array<float, kernel_count>;

/// The nearest neighbours of the present moment among the remembered calls.
class Analogues {
public:
    /// How well the best one matches: from 0 for exactly, to the last grade for badly or if there is none.
    static constexpr std::size_t grade_count = 4;

    /// `present` may be `memory` itself. That may grow later, but what is added stays hidden from these analogues.
    void find(const CallMemory& memory, const CallMemory& present);

    [[nodiscard]] std::size_t grade() const { return grade_; }
    /// Adds to `votes` the calls that came so many steps later. Each kernel casts at most its `kernel_weights` in all.
    void vote(std::size_t step, const KernelValues& kernel_weights, std::span<float> votes) const;
    /// The part of each kernel's vote that goes to one call.
    [[nodiscard]] KernelValues support(std::size_t step, Code code) const;

private:
    struct Match {
        std::uint32_t place;
        KernelValues weights;
    };

    [[nodiscard]] Code later(std::size_t place, std::size_t step) const;

    const CallMemory* memory_ = nullptr;
    std::size_t last_known_ = 0;
    std::size_t grade_ = grade_count - 1;
    std::vector<std::uint32_t> places_;
    std::vector<Match> matches_;
};

} // namespace iosage::forecast
