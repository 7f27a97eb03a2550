#include "formats/recorder/offset_patterns.h"

#include <map>

#include "formats/recorder/bounds.h"

namespace iosage::recorder {

std::vector<PerPatternFunction> pattern_ranks(std::span<const std::optional<PerPatternFunction>> signature_counts) {
    std::vector<PerPatternFunction> ranks(signature_counts.size());
    for (std::size_t function = 0; function < pattern_function_count; ++function) {
        std::map<std::uint32_t, std::uint32_t> ranks_by_count;
        std::uint32_t lost = 0;
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            if (const auto& counts = signature_counts[rank]) {
                ranks[rank][function] = lost + ranks_by_count[(*counts)[function]]++;
            } else {
                ++lost;
            }
        }
    }
    return ranks;
}

std::int64_t OffsetPatterns::restore(const Function& function, const StoredOffset& stored) {
    const std::int64_t rank = function.pattern ? ranks_[*function.pattern] : 0;
    const std::int64_t offset = bounded_offset(stored.base, rank, stored.per_rank);
    // Recorder leaves pread's offsets out of the second pattern.
    if (!counts_from_first_ || !function.pattern || function.call.name.starts_with("pread")) {
        return offset;
    }
    std::optional<std::int64_t>& first = firsts_[*function.pattern];
    if (!first) {
        first = offset;
        return offset;
    }
    return bounded_offset(*first, offset, 1);
}

} // namespace iosage::recorder
