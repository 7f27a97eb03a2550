#pragma once

#include "base/input_file.h"
#include "core/profile.h"

namespace iosage::darshan {

/// Reads a 3.x log, leaving the regions of other modules than `wanted` untouched. DXT is streamed by
/// `read_dxt` instead. A damaged region costs only itself, with a warning.
Profile read_log(const InputFile& file, ModuleSet wanted);

} // namespace iosage::darshan
