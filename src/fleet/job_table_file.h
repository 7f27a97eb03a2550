#pragma once

#include "fleet/store.h"

namespace iosage::fleet {

/// Rows of `jobs`, without a diagnosis, from our own CSV export or from a table in AIIO's form: Darshan's names, a
/// throughput called `tag`, and every value as log10(x + 1).
std::vector<JobEntry> read_job_table(std::string_view bytes, const std::string& source);

} // namespace iosage::fleet
