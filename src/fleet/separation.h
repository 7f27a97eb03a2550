#pragma once

#include "fleet/clustering.h"

namespace iosage::fleet {

/// The shares that tell two sets of jobs apart with an accuracy of at least 0.9. Where none does, the other features
/// that do, and failing that the best of all.
std::vector<Separation> find_separations(const JobTable& table, const Rows& first, const Rows& second);

} // namespace iosage::fleet
