#pragma once

#include "guard/sandbox/launchers.h"

namespace iosage::sandbox {

/// As `with_guard_passed_on`. They also check the files that Slurm's daemons would write for the job.
std::optional<Words> through_srun(Words words, const guard::Policy& policy);
std::optional<Words> through_sbatch(Words words, const guard::Policy& policy);
std::optional<Words> through_sbcast(Words words, const guard::Policy& policy);

/// In a task: marks as new the logs that Slurm has opened for it.
void mark_slurm_logs(const guard::Policy& policy);

} // namespace iosage::sandbox
