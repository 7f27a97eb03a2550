#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace iosage::launch {

/// This process as one of the ranks that a launcher has started.
struct RankPlace {
    std::int64_t rank = 0;
    /// 0 if the launcher does not say.
    std::int64_t size = 0;
    /// The same on all ranks, and fit for a file's name.
    std::string launch;
    bool spans_nodes = false;
};

/// Empty if it runs alone.
std::optional<RankPlace> place_among_ranks(const std::vector<std::string>& command);

std::optional<std::int64_t> scheduler_job();

} // namespace iosage::launch
