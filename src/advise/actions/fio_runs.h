#pragma once

#include "advise/actions/step.h"
#include "support/jobfiles/fio.h"

namespace iosage::advise {

/// The logged run first, and then those of the scripts' other fio commands, which may share its job files.
std::vector<jobfiles::FioRun> find_fio_runs(const Task& task);

} // namespace iosage::advise
