#pragma once

#include "detect/finding.h"

namespace iosage::detect {

/// Where the slowest rank's time goes when it is not in I/O. With the I/O time, they add up to the run.
struct RestOfRun {
    double computing = 0;
    double in_mpi = 0;
    /// For other processes, locks, pipes and sleeps, and before the rank starts or after it ends.
    double waiting = 0;
    /// What the run would not have taken without the tracer.
    double tracing = 0;
};

/// The runs of one command of a script, whatever numbers its arguments have.
struct CommandTime {
    /// With * for the numbers that differ.
    std::string command;
    SourcePlace place;
    std::int64_t runs = 0;
    double seconds = 0;
};

/// Empty unless the run was sampled.
std::optional<RestOfRun> rest_of_run(const JobView& job);

/// The longest first; empty unless a script has run several.
std::vector<CommandTime> command_times(const JobView& job);

/// Adds who waits for a finding's I/O, and holds its saving to that.
void add_waiting(const JobView& job, Finding& finding);

} // namespace iosage::detect
