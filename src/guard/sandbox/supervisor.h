#pragma once

#include <functional>

#include "base/child_process.h"
#include "base/descriptor.h"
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

// A seccomp filter holds each call that could change a file until a supervisor has checked it. Unlike the library, it
// sees static programs and raw system calls. Landlock and read-only mounts cannot stand in for it: their rights go by
// folder, and a scratch folder must take new files while its old ones stay as they are.

/// Puts the calling thread and all that it starts under the filter, and returns what `supervise_calls` listens to.
/// That is not open if the kernel cannot help.
Descriptor install_filter(const guard::Policy& policy);

/// Answers for the filter until the process ends. Several threads may do so at once, but none that is under it.
[[noreturn]] void supervise_calls(int listener, const guard::Policy& policy);

} // namespace iosage::sandbox
