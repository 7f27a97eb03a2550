#pragma once

#include "advise/job_setup.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {

struct FoundVariable {
    const jobfiles::JobFile* file;
    jobfiles::Variable variable;
};

/// The assignment that the program sees: in the script that launches it, in a file that the script names,
/// or without a launch in any script, csh included.
std::optional<FoundVariable> find_in_environment(const JobSetup& setup, std::string_view name);

} // namespace iosage::advise
