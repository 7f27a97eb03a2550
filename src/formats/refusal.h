#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace iosage::formats {

/// Says what a file that no reader accepts seems to be, from its name and first bytes, and what to do.
Error explain_unreadable(const std::string& name, std::string_view head);

} // namespace iosage::formats
