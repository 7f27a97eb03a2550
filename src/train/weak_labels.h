#pragma once

#include "train/labelled_run.h"

namespace iosage::train {

/// A production job as a training run, labelled by Drishti's rules. The observation must have its totals.
LabelledRun label_by_rules(std::string name, detect::Observation observation);

} // namespace iosage::train
