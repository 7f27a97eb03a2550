#pragma once

#include <string>
#include <vector>

#include "support/jobfiles/job_file.h"

namespace iosage::advise {

/// What an edit brings into a job file, found by reading the file before and after.
struct Additions {
    struct Assignment {
        std::string key;
        std::string value;
        /// The file did not have the key.
        bool is_new = false;
    };

    /// The settings, variables and options that were added or changed, and those that are gone.
    std::vector<Assignment> assignments;
    std::vector<std::string> removed_keys;
    /// The programs of the commands that were added or changed, and of those that are gone.
    std::vector<std::string> programs;
    std::vector<std::string> removed_programs;
    /// Text that makes a script or a dictionary run or write something: "$(", ">", "#codeStream".
    std::vector<std::string> constructs;
    bool changes_directives = false;
};

Additions compare_files(const jobfiles::JobFile& before, const jobfiles::JobFile& after);

} // namespace iosage::advise
