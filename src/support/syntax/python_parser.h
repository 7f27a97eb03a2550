#pragma once

#include "base/embedded.h"

namespace iosage::syntax {

std::span<const EmbeddedFile> python_scripts();

} // namespace iosage::syntax
