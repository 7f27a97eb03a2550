#pragma once

#include <string>

#include "base/descriptor.h"

namespace iosage::inline base {

/// $TMPDIR, or /tmp.
std::string temporary_folder();

/// A new file there without a name, so that it goes with its descriptor, however the program ends.
Descriptor temporary_file();

} // namespace iosage::inline base
