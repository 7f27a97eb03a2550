#pragma once

#include <set>

#include "formats/inputs/inputs.h"

namespace iosage::formats {

struct SeparateRuns {
    InputList inputs;
    /// The paths of the tracer's runs that lie in one folder with others.
    std::set<std::string> sharing_a_folder{};
};

/// As `expand_inputs`, whose folder stands for the newest run in it. Here each run is an input, and only once.
SeparateRuns separate_runs(const std::vector<std::string>& arguments);

} // namespace iosage::formats
