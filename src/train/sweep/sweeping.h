#pragma once

#include <functional>

#include "base/error.h"
#include "core/settings.h"
#include "train/sweep/run_recorder.h"

namespace iosage::train {

struct SweepRequest {
    /// A built-in plan's name, or a file.
    std::string plan = "default";
    std::string folder;
    /// Where the runs do their I/O; empty for `folder`.
    std::string scratch;
    /// The most that the records and the current run's files may take together.
    double budget_bytes = 4.0 * 1024 * 1024 * 1024;
    std::optional<std::int64_t> repeats;
    RecorderSettings recorder;
};

struct SweepResult {
    std::size_t planned = 0;
    std::size_t recorded = 0;
    std::size_t found = 0;
    std::size_t over_budget = 0;
    std::vector<Error> errors;
    std::optional<Termination> interruption;
};

Plan load_sweep_plan(const SweepRequest& request, const Settings& settings);

/// Records the runs that the folder lacks, and writes labels.csv and measures.csv for all that it then has.
/// `on_progress` gets the runs done and their total.
SweepResult run_sweep(const SweepRequest& request, const Settings& settings,
                      const std::function<void(std::size_t, std::size_t)>& on_progress);

} // namespace iosage::train
