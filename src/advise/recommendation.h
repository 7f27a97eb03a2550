#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/diagnosis.h"

namespace iosage {

struct Recommendation {
    /// The id of the finding that calls for it.
    std::string finding;
    std::string summary;
    /// A: the same data. B: another layout. C: less data or durability.
    std::string change_class = "A";
};

/// What to change, for each finding that is worth it, in the findings' order.
std::vector<Recommendation> recommend(const Diagnosis& diagnosis, const std::vector<Card>& cards);

} // namespace iosage
