#pragma once

#include <string>
#include <vector>

#include "core/events.h"
#include "detect/diagnosis.h"

namespace iosage::diagnose {

/// One rank's time in storage calls, or the slowest among several neighbours.
struct RankBar {
    std::int64_t first_rank = 0;
    std::int64_t last_rank = 0;
    double seconds = 0;
    bool is_straggler = false;
};

/// Where a file was read or written, and when, on a grid.
struct OffsetGrid {
    static constexpr std::size_t columns = 160;
    static constexpr std::size_t rows = 64;
    static constexpr std::int32_t untouched = -1;

    double start_seconds = 0;
    double end_seconds = 0;
    double bytes = 0;
    /// Row after row from offset 0: the rank that moved the most there. Empty without events.
    std::vector<std::int32_t> ranks;
};

/// They are of the first cause's files, or without one of all data files.
struct Pictures {
    /// The number of that cause, or 0.
    std::size_t cause = 0;
    /// At most 256; empty for a single process.
    std::vector<RankBar> ranks;
    /// The log does not tell most ranks apart, so they have the mean.
    bool has_mean_ranks = false;
    /// The costliest of those files.
    std::string offsets_file;
    OffsetGrid offsets;
};

/// `events` may be null. They are read again.
Pictures draw_pictures(const detect::JobView& job, const detect::Diagnosis& diagnosis, const Trace* events);

} // namespace iosage::diagnose
