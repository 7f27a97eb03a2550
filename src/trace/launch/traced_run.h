#pragma once

#include <cstdint>

#include "base/error.h"
#include "trace/launch/launcher.h"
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
    std::optional<RankPlace> place{};
    /// Why the command ran untraced.
    std::optional<Error> obstacle{};
};

/// Runs a command under the tracer. Throws only if the command cannot start, the tracer is not installed, or the
/// variable for its budget holds no number.
RunResult run_traced(const RunRequest& request);

/// The name of a run's trace: PROGRAM-DATE-TIME-PID. The ranks of one launch agree on it through links in a folder
/// of their own below .launches-UID, and find there which of them finishes last.
class RunName {
public:
    RunName(const std::string& folder, const std::string& program, const std::optional<RankPlace>& place);

    [[nodiscard]] const std::string& text() const { return text_; }

    /// Call it once, at the end. Returns whether all the ranks have now done so.
    [[nodiscard]] bool finish() const;

private:
    std::string text_;
    std::optional<RankPlace> place_;
    std::string launch_;
};

} // namespace iosage::launch
