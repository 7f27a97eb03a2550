#pragma once

#include "fleet/store.h"
#include "train/labelled_run.h"

/// What a store keeps of each job for training, and the runs that it makes.
namespace iosage::fleet {

/// Each number that is not 0, as a byte for its place and a little-endian float.
store::Blob pack_numbers(std::span<const double> numbers);
store::Blob pack_behaviour(const Behaviour& behaviour);

struct WeakRuns {
    std::size_t jobs = 0;
    /// Those that pass the cleaning.
    std::size_t fit = 0;
    std::vector<LabelledRun> runs;
};

/// The earliest `share` of the fit jobs, labelled by Drishti's rules.
WeakRuns weak_runs(const Store& store, double share);

} // namespace iosage::fleet
