#pragma once

#include <limits>

#include "workflow/snapshot_file.h"

namespace iosage::workflow {

/// Some of the snapshots, by their numbers.
struct Subset {
    std::uint64_t first = 0;
    std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
    /// 1 for odd, 0 for even.
    std::optional<std::uint64_t> parity{};

    [[nodiscard]] bool holds(std::uint64_t number) const {
        return number >= first && number <= last && (!parity || number % 2 == *parity);
    }
};

/// "odd", "even", "7", "1-50" or "51-". Throws a usage Error for anything else.
Subset subset_named(std::string_view text);

/// The last number in the id, or else the position.
std::uint64_t number_of(std::string_view id, std::size_t position);

/// The metrics that occur with at most half of the labels, so that their mere presence hints at the label.
std::vector<MetricName> optional_metrics(const std::vector<StoredSnapshot>& snapshots);

} // namespace iosage::workflow
