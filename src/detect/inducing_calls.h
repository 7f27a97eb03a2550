#pragma once

#include <string>

#include "base/embedded.h"
#include "detect/card.h"

namespace iosage::detect {

/// The files of helpers/workloads/. The build generates the definition.
std::span<const EmbeddedFile> workload_sources();

/// The card's own, or else the statement below the workload program's comment "Induces PATTERN, HOW". May be empty.
std::string inducing_call_of(const Card& card);

} // namespace iosage::detect
