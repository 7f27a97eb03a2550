#pragma once

#include "core/profile.h"

namespace iosage::detect {

/// Replaces the times of the job's data files, and so its run time, by what its calls would take on that storage.
/// Throws for a profile whose calls are not timed, or that has only totals.
void project_onto(Profile& profile, const StorageProfile& storage);

} // namespace iosage::detect
