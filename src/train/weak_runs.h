#pragma once

#include "fleet/store.h"
#include "train/labelled_run.h"

namespace iosage::train {

/// A production job as a training run, labelled by Drishti's rules. The observation must have its totals.
LabelledRun label_by_rules(std::string name, detect::Observation observation);

struct WeakRuns {
    std::size_t jobs = 0;
    /// Those that pass the cleaning.
    std::size_t fit = 0;
    std::vector<LabelledRun> runs;
};

/// The earliest `share` of the fit jobs, labelled by Drishti's rules.
WeakRuns weak_runs(const fleet::Store& store, double share);

} // namespace iosage::train
