#pragma once

#include "base/child_process.h"
#include "model/profile.h"

namespace iosage {

struct PassingTrace {
    std::optional<Profile> profile;
    /// Why there is none.
    std::string obstacle;
};

/// Has `run` run a command under the tracer, and keeps the counters but not the trace.
PassingTrace trace_in_passing(ProgramStart start, const std::function<Ending(ProgramStart)>& run);

/// Names the files outside a folder that the job has written and not removed; empty if there are none.
std::string written_outside(const Profile& profile, const std::string& folder);

/// Renames the files below one folder as if they lay below another.
void move_files(Profile& profile, const std::string& from, const std::string& to);

} // namespace iosage
