#pragma once

#include "core/profile.h"
#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

/// A Darshan log's job as one task. Its times are Unix times.
ObservedTask task_of_log(const Profile& profile);

} // namespace iosage::workflow
