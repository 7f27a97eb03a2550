#pragma once

#include <memory>

#include "base/error.h"
#include "core/events.h"
#include "formats/run_label.h"

namespace iosage::formats {

/// A trace in any format, or a Darshan log with DXT, with its place in a study.
struct StudyRun {
    std::string path;
    RunLabel label;
    /// Throws if it cannot be read, or is a log without DXT.
    std::function<std::shared_ptr<const Trace>()> open;
};

struct StudyRuns {
    /// Sorted by label.
    std::vector<StudyRun> runs;
    std::vector<Error> errors;
};

/// Each argument is a trace, or a folder with any number below it, such as results/APPLICATION/CASE/RUN.
StudyRuns find_runs(const std::vector<std::string>& arguments);

} // namespace iosage::formats
