#pragma once

#include <string>
#include <vector>

#include "jobfiles/job_file.h"

namespace iosage {

/// What an edit brings into a job file, found by reading the file before and after.
struct Novelty {
    /// Settings, variables and options that the file did not have.
    std::vector<std::string> new_keys;
    /// Those that it had, with other values.
    std::vector<std::string> changed_keys;
    /// The programs of the commands that were added or changed.
    std::vector<std::string> programs;
    /// Text that makes a script or a dictionary run or write something: "$(", ">", "#codeStream".
    std::vector<std::string> constructs;
};

Novelty compare_files(const jobfiles::JobFile& before, const jobfiles::JobFile& after);

} // namespace iosage
