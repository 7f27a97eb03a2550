#pragma once

#include "base/error.h"
#include "base/input_file.h"

namespace iosage::formats {

/// Says what a file that no reader accepts seems to be, from its name and first bytes, and what to do.
Error explain_unreadable(const InputFile& file);

} // namespace iosage::formats
