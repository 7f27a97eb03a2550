#pragma once

#include <limits>

#include "workflow/snapshot_file.h"

namespace iosage::workflow {

/// The file itself, or the JSON files directly in a folder.
std::vector<std::string> snapshot_files(const std::string& path);

/// Whether this is a JSON file with annotations, or a folder with one and no labels.csv.
bool holds_labelled_snapshots(const std::string& path);

/// All snapshots, in order. One without an id gets its position, from 1, and an empty label counts as none.
std::vector<StoredSnapshot> load_snapshots(const std::vector<std::string>& paths, std::vector<std::string>& notes);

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
