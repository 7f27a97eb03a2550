#pragma once

#include <cstdint>

#include "base/error.h"
#include "trace/launch/supervisor.h"

namespace iosage::launch {

struct RunRequest {
    ProgramStart launch;
    /// Empty for a folder of its own in the user's cache.
    std::string folder{};
    bool no_stacks = false;
    /// Runs the command, which by then has the tracer's variables.
    std::function<Termination(ProgramStart)> run = supervise;
};

struct RunResult {
    Termination termination;
    /// The folder that holds the trace, and its files from all nodes once all ranks have finished.
    std::string folder{};
    std::vector<std::string> files{};
    /// Empty unless a launcher started us.
    std::optional<std::int64_t> rank{};
    /// Why the command ran untraced.
    std::optional<Error> obstacle{};
};

/// Runs a command under the tracer. Throws only if the command cannot start, the tracer is not installed, or the
/// variable for its budget holds no number.
RunResult run_traced(const RunRequest& request);

} // namespace iosage::launch
