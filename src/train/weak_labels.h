#pragma once

#include <optional>

#include "train/labelled_run.h"

namespace iosage {

/// The paper's cleaning: a POSIX module, at least a second, 1 KiB and one request, and no negative time.
bool is_fit_for_training(const Profile& profile);

/// A production log as a training run, labelled by Drishti's rules.
LabelledRun label_by_rules(const Profile& profile);

} // namespace iosage
