#pragma once

#include "core/summarise/scan.h"
#include "workflow/observed/observed_task.h"

namespace iosage::workflow {

struct TracedAccesses {
    ScanResult scanned;
    /// For each of the catalogue's processes, sorted by path. Times count from the trace's origin, and a file that
    /// was written and then renamed has its new name.
    std::vector<std::vector<FileAccess>> of_process;
    /// From each one's first event to its last.
    std::vector<TimeSpan> spans;
};

TracedAccesses read_accesses(const Trace& trace, unsigned threads);

} // namespace iosage::workflow
