#pragma once

#include "formats/inputs/inputs.h"
#include "workflow/observed/traced_tasks.h"

namespace iosage::workflow {

/// The tasks in Darshan logs and traces. One that cannot be read is added to `errors`.
TracedTasks read_workflow_logs(const formats::InputList& logs, unsigned threads, std::vector<Error>& errors);

} // namespace iosage::workflow
