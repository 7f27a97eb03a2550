#pragma once

#include "base/child_process.h"

namespace iosage::process {

enum class Purpose {
    job,       ///< It is timed, and what it leaves running is ended, as a scheduler would.
    batch_job, ///< The same, for a command that is known to call sbatch.
    submitter, ///< The same, for a script that may call it.
    helper,    ///< It may leave a server running.
};

struct TimedRun {
    Termination termination;
    double seconds = 0;
    bool timed_out = false;
    /// The seconds are Slurm's: whole, and without the time in the queue.
    bool is_batch_job = false;
    /// We were suspended, so the seconds may be too many.
    bool was_suspended = false;
    std::size_t left_running = 0;
    /// The end of its output, and then of its messages.
    std::string output;
    /// The size of its standard output, and a hash of the lines in that, in any order: ranks print in none.
    std::int64_t printed_bytes = 0;
    std::uint64_t printed_hash = 0;

    [[nodiscard]] bool is_success() const { return !timed_out && termination.is_success(); }
};

/// Runs a program without input. It needs a StopSignals, and throws Interrupted after ending the program.
/// `should_stop` is asked twice a second, and ends the program like a time-out.
TimedRun run_timed(ProgramStart start, Purpose purpose, std::optional<double> timeout_seconds,
                   const std::function<bool()>& should_stop = {});

} // namespace iosage::process
