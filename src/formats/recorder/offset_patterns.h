#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/recorder/signature.h"

namespace iosage::recorder {

/// A number for each function whose offsets may be patterns.
using PerPatternFunction = std::array<std::uint32_t, pattern_function_count>;

/// The `r` of each rank's patterns: its index among the ranks that have as many signatures of the function.
/// A rank whose counts are lost is taken to be like the others.
std::vector<PerPatternFunction> pattern_ranks(std::span<const std::optional<PerPatternFunction>> signature_counts);

/// Restores one rank's offsets, which it must see in the order of the calls.
class OffsetPatterns {
public:
    OffsetPatterns(const PerPatternFunction& ranks, bool counts_from_first)
        : ranks_(ranks), counts_from_first_(counts_from_first) {}
    /// For ranks that all behave alike.
    OffsetPatterns(std::uint32_t rank, bool counts_from_first) : counts_from_first_(counts_from_first) {
        ranks_.fill(rank);
    }

    std::int64_t restore(const Function& function, const StoredOffset& stored);

private:
    PerPatternFunction ranks_{};
    bool counts_from_first_;
    std::array<std::optional<std::int64_t>, pattern_function_count> firsts_;
};

} // namespace iosage::recorder
