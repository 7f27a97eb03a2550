#pragma once

#include "advise/job_setup.h"
#include "base/error.h"
#include "core/sampled_run.h"

namespace iosage::advise {

struct LoadedJobFiles {
    JobFolder folder;
    /// The named files and folders that could not be used.
    std::vector<Error> errors;
};

/// Reads the named files, and the scripts, settings and sources in the named folders. Paths count from the
/// working folder if all lie below it, and otherwise from the deepest folder that holds them all.
LoadedJobFiles load_job_files(const std::vector<std::string>& arguments);

/// The files of those places whose lines are as they were in the run, and the sources in their folders.
JobFolder load_sources_around(std::span<const SourcePlace> places);

} // namespace iosage::advise
