#pragma once

#include <memory>

#include "core/events.h"

namespace iosage::formats {

/// The same trace, with the secrets removed from the command lines of the job and of its processes.
std::unique_ptr<Trace> without_secrets(std::unique_ptr<Trace> trace);

} // namespace iosage::formats
