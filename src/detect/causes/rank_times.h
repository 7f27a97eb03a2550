#pragma once

#include <vector>

#include "detect/families.h"

namespace iosage::detect {

/// One rank's storage calls in some files.
struct RankTime {
    /// -1 for the ranks that shared records do not tell apart, which all get the mean.
    std::int64_t rank = -1;
    /// The ranks that it stands for.
    double count = 1;
    double bytes = 0;
    double requests = 0;
    /// In reads, writes and syncs.
    double data_seconds = 0;
    double metadata_seconds = 0;
};

/// In the order of their numbers, and without the ranks that did nothing there.
std::vector<RankTime> time_by_rank(const Activity& activity, const FileList& files);

} // namespace iosage::detect
