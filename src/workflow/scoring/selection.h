#pragma once

#include <limits>

#include "workflow/snapshot.h"

namespace iosage::workflow {

/// Some of the snapshots, by their numbers.
struct Subset {
    std::uint64_t first = 0;
    std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
    /// What is left of a number when it is halved, if that matters.
    std::optional<std::uint64_t> parity{};

    [[nodiscard]] bool holds(std::uint64_t number) const {
        return number >= first && number <= last && (!parity || number % 2 == *parity);
    }
};

/// "odd", "even", "7", "1-50" or "51-".
std::optional<Subset> subset_named(std::string_view text);

/// The last number in the id, or else the position.
std::uint64_t number_of(std::string_view id, std::size_t position);

/// Whether these are the two saturation classes, which differ only in the direction of the traffic.
bool are_siblings(std::string_view one, std::string_view other);

/// Whether a label names the saturation of the direction that carries less. The snapshot should be completed.
bool is_doubtful(std::string_view label, const Snapshot& snapshot);

/// Keeps only the figures that any stage has, whatever holds it back. The snapshot should not be completed yet.
void remove_optional_figures(Snapshot& snapshot);

} // namespace iosage::workflow
