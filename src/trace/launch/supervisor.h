#pragma once

#include "base/child_process.h"

namespace iosage::launch {

/// Exit statuses, as shells have them.
inline constexpr int cannot_run = 126;
inline constexpr int not_found = 127;

/// Runs a program as if it stood in our place: it gets the signals that are sent to us, and dies if we do.
Termination supervise(ProgramStart launch);

/// The SIGINT, SIGTERM or SIGHUP that we got while supervising, or 0.
int last_stop_signal();

/// Ends this process by the signal that ended a program, or else returns that program's exit status.
int pass_on(Termination termination);

} // namespace iosage::launch
