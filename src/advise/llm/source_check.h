#pragma once

#include "advise/recommendation.h"
#include "support/jobfiles/job_file.h"

namespace iosage::advise {

/// Returns why a model's edits of a source file are dropped. Adds a doubt for each new name that could do more than
/// move data.
std::optional<std::string> check_source_edit(Recommendation& advice, const jobfiles::JobFile& file,
                                             std::span<const jobfiles::TextEdit> edits);

} // namespace iosage::advise
