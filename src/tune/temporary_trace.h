#pragma once

#include "base/child_process.h"
#include "core/profile.h"

namespace iosage::tune {

struct TemporaryTrace {
    std::optional<Profile> profile;
    /// Why there is none.
    std::string obstacle;
};

/// Has `run` run a command under the tracer, and keeps the counters but not the trace, which goes to `folder`.
TemporaryTrace trace_in_passing(ProgramStart start, const std::string& folder,
                                const std::function<Termination(ProgramStart)>& run);

/// Renames the files below one folder as if they lay below another.
void move_files(Profile& profile, const std::string& from, const std::string& to);

} // namespace iosage::tune
