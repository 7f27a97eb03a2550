#pragma once

#include <string>
#include <utility>
#include <vector>

namespace iosage::train {

using Combination = std::vector<std::pair<std::string, std::string>>;

/// The settings that an evaluation tries.
struct Sweep {
    /// Every combination of the values that need training anew; a single empty one if there are none.
    std::vector<Combination> combinations{{}};
    std::vector<double> thresholds;
};

/// Splits "NAME=VALUE".
std::pair<std::string, std::string> split_assignment(const std::string& assignment);

/// Each request is "NAME=VALUE,VALUE,...". "threshold" and "weak_weight" alone take the usual values.
Sweep parse_sweep(const std::vector<std::string>& requests);

} // namespace iosage::train
