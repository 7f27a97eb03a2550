#pragma once

#include "advise/job_setup.h"
#include "base/error.h"

namespace iosage::advise {

struct LoadedJobFiles {
    JobFolder folder;
    /// The named files and folders that could not be used.
    std::vector<Error> errors;
};

/// Reads the named files, and the scripts, settings and sources in the named folders. Paths count from the
/// working folder if all lie below it, and otherwise from the deepest folder that holds them all.
LoadedJobFiles load_job_files(const std::vector<std::string>& arguments);

} // namespace iosage::advise
