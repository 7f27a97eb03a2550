#pragma once

#include "advise/job_setup.h"
#include "detect/observation.h"

namespace iosage::advise {

/// Whether a job shows any of a stack's signs.
bool uses_stack(const Stack& stack, const detect::JobView& job, const JobSetup& setup);

struct SettingsFile {
    const jobfiles::JobFile* file;
    int likelihood;
};

/// The job files that may hold a stack's settings, the likeliest first.
std::vector<SettingsFile> settings_files(const Stack& stack, const JobSetup& setup);

} // namespace iosage::advise
