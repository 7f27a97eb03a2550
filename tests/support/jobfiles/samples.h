#pragma once

#include <vector>

#include "support/jobfiles/job_file.h"

namespace iosage::jobfiles {

/// The files of all scenarios, with their syntaxes recognised.
const std::vector<JobFile>& scenario_files();

/// These draw values, so they only work within a property. Their files have no faults, but may have CRLF,
/// a byte-order mark or no final newline.
JobFile any_settings_file();
JobFile any_script();

} // namespace iosage::jobfiles
