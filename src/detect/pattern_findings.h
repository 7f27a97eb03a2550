#pragma once

#include "detect/card.h"
#include "detect/finding.h"

namespace iosage::detect {

/// Finds the files behind a detected pattern, the evidence for it and its seconds.
Finding explain_pattern(JobView& job, const Observation& observation, const Detector& detector, const Card& card,
                        double threshold);

/// Starts a finding on groups of files, most affected first: names them and measures them together.
Finding finding_on(JobView& job, const std::vector<FileList>& groups);

} // namespace iosage::detect
