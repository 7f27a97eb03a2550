#pragma once

#include "formats/syscalls/trace_file.h"

namespace iosage::syscalls {

/// The samples within a run, which their samplers outlast on both sides.
std::vector<ResourceUse> resource_use(const std::vector<TraceFile>& files, Nanoseconds origin, Nanoseconds runtime);

} // namespace iosage::syscalls
