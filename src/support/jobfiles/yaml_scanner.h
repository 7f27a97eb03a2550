#pragma once

#include "support/jobfiles/format.h"

namespace iosage::jobfiles {

/// Reads the first document. Explicit keys ("? key") are not supported, and merge keys are not followed.
Outline scan_yaml(const JobFile& file);

} // namespace iosage::jobfiles
