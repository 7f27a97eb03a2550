#pragma once

#include "app/inputs/inputs.h"
#include "workflow/observed/traced_tasks.h"

namespace iosage {

/// The tasks in Darshan logs and traces. One that cannot be read is added to `errors`.
workflow::TracedTasks read_workflow_logs(const InputList& logs, unsigned threads, std::vector<Error>& errors);

} // namespace iosage
