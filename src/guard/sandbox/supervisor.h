#pragma once

#include <functional>

#include "base/child_process.h"
#include "guard/check/policy.h"

namespace iosage::sandbox {

struct Supervision {
    bool wants_filter = true;
    /// This process is all that others know of the program, so signals must go on to it.
    bool forwards_signals = true;
    /// On a node that iosage itself may not be on.
    bool visits_node = false;
};

/// Runs `become`, which must replace its process by the program, under the kernel's filter if there can be one, and
/// returns when the program ends. The supervisor stays for as long as anything that the program started.
Termination supervise(const guard::Policy& policy, Supervision supervision, const std::function<int()>& become);

} // namespace iosage::sandbox
