#pragma once

#include "guard/check/calls.h"
#include "guard/check/real_path.h"

namespace iosage::guard {

/// Decides on a call before it is made, for the library and for the kernel's filter alike. Its pointers must be ours.
/// Returns 0 if it leaves alone all that existed, and marks what it will make; otherwise the error to fail it with.
/// With `records`, a refusal is noted for the report.
int check(const Call& call, const Caller& caller, bool records);

} // namespace iosage::guard
