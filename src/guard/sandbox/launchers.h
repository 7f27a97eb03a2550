#pragma once

#include <optional>
#include <string>
#include <vector>

#include "guard/check/policy.h"

namespace iosage::sandbox {

using Words = std::vector<std::string>;

/// The words of a program, changed so that whatever it starts elsewhere starts through the helper. That fails on a
/// node that lacks the helper, where a variable alone would be ignored. Empty if it must not run; the cause is
/// recorded.
std::optional<Words> with_guard_passed_on(const std::string& program, Words words, const guard::Policy& policy);

/// Records why the guard cannot follow a program. Returns nothing, for `with_guard_passed_on`.
std::nullopt_t refuse(const guard::Policy& policy, std::string_view program, std::string_view cause);

/// What goes before a command on another node.
Words helper_words(const guard::Policy& policy, std::string_view more_policy = "");

/// As `with_guard_passed_on`. They also check the files that Slurm's daemons would write for the job.
std::optional<Words> through_srun(Words words, const guard::Policy& policy);
std::optional<Words> through_sbatch(Words words, const guard::Policy& policy);
std::optional<Words> through_sbcast(Words words, const guard::Policy& policy);

/// In a task: the policy's field for the folder that Slurm has made for this step's PMIx, whose ranks write to its
/// shared memory. Empty if there is none.
std::string field_for_pmix();

/// In a task: marks as new the logs that Slurm has opened for it.
void mark_slurm_logs(const guard::Policy& policy);

} // namespace iosage::sandbox
