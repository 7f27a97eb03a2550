#include "tune/process/timed_run.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/stop_signals.h"
#include "base/units.h"
#include "tune/process/batch_jobs.h"
#include "tune/process/process_group.h"

namespace iosage::process {
namespace {

constexpr double look_every_seconds = 0.5;
/// Helpers such as Python's resource tracker end just after their program.
constexpr double straggle_seconds = 0.5;

double seconds_by_slurm(BatchJobs& jobs) {
    if (!jobs.has_any()) {
        throw Error(ErrorKind::not_found, "sbatch", "it printed no job id, so its time in the queue cannot be left out",
                    "run it without --quiet, and without redirecting its output");
    }
    const std::string subject = "job " + jobs.names();
    const auto state = jobs.ask();
    if (!state) {
        throw Error(ErrorKind::not_found, subject, "neither squeue nor sacct says how long it ran",
                    "run iosage inside an allocation instead, with srun as the command");
    }
    if (!state->is_finished) {
        throw Error(ErrorKind::invalid, subject, "the command submitted it and did not wait, so it is cancelled",
                    "use sbatch --wait");
    }
    if (state->seconds == 0) {
        throw Error(ErrorKind::invalid, subject, "it ran for less than a second, and Slurm counts whole ones",
                    "use a longer job, or run iosage inside an allocation");
    }
    return state->seconds;
}

/// Hashes a program's output as it grows, before its memory is freed.
class LineHash {
public:
    void read_on(const CapturedOutput& output) {
        constexpr std::uint64_t prime = 0x100000001B3;
        std::array<char, 16 * KiB> block{};
        // A program that never stops printing must not keep us here.
        const off_t end = ::lseek(output.fd(), 0, SEEK_CUR);
        for (ssize_t length = 0; size_ < end && (length = ::pread(output.fd(), block.data(), block.size(), size_)) > 0;
             size_ += length) {
            for (const char c : std::span(block).first(static_cast<std::size_t>(length))) {
                line_ = (line_ ^ static_cast<unsigned char>(c)) * prime;
                sum_ += c == '\n' ? mixed(std::exchange(line_, 0)) : 0;
            }
        }
        output.trim(size_);
    }
    [[nodiscard]] std::int64_t size() const { return size_; }
    [[nodiscard]] std::uint64_t sum() const { return sum_ + mixed(line_); }

private:
    /// Without this, a digit that rises in one line and falls in another could leave the sum as it was.
    static std::uint64_t mixed(std::uint64_t hash) { return (hash ^ (hash >> 29U)) * (hash | 1U); }

    off_t size_ = 0;
    std::uint64_t line_ = 0;
    std::uint64_t sum_ = 0;
};

/// Knows when a run has had its time, which for a batch job starts when that leaves the queue.
class Deadline {
public:
    Deadline(std::optional<double> seconds, Purpose purpose) : limit_(seconds.value_or(INFINITY)), purpose_(purpose) {}

    double seconds_left(double elapsed, BatchJobs& jobs) {
        if (purpose_ != Purpose::batch_job && !jobs.has_any()) {
            return limit_ - elapsed;
        }
        if (jobs.has_any() && elapsed >= next_question_) {
            const BatchJobs::State state = jobs.ask().value_or(BatchJobs::State());
            if (state.seconds > limit_ && !state.is_finished) {
                return 0;
            }
            // It cannot be over any sooner, and the controller serves everyone.
            next_question_ = elapsed + std::max(limit_ - state.seconds, 1.0);
        }
        return INFINITY;
    }

private:
    double limit_;
    Purpose purpose_;
    double next_question_ = limit_;
};

} // namespace

TimedRun run_timed(ProgramStart start, Purpose purpose, std::optional<double> timeout_seconds,
                   const std::function<bool()>& should_stop) {
    stop_if_asked();
    was_suspended();
    const CapturedOutput output;
    const CapturedOutput messages;
    start.output = output.fd();
    start.prepare = [&messages] { ::dup2(messages.fd(), STDERR_FILENO); };
    BatchJobs jobs(purpose == Purpose::batch_job);
    Deadline deadline(timeout_seconds, purpose);
    TimedRun run;
    LineHash lines;
    const Stopwatch clock;
    ProcessGroup group(std::move(start), purpose != Purpose::helper);
    std::optional<Termination> termination;
    for (double left = 0; !termination && !run.timed_out;) {
        await_signal(std::min(left, look_every_seconds));
        termination = group.poll();
        run.seconds = clock.seconds();
        if (purpose == Purpose::batch_job || purpose == Purpose::submitter) {
            jobs.find_in(output.text());
            jobs.find_in(messages.text());
        }
        lines.read_on(output);
        messages.trim();
        stop_if_asked();
        left = termination ? 0 : deadline.seconds_left(run.seconds, jobs);
        run.timed_out = !termination && (left <= 0 || (should_stop && should_stop()));
    }
    run.termination = termination.value_or(Termination());
    run.was_suspended = was_suspended();
    if (termination && purpose == Purpose::helper) {
        group.release();
    } else {
        run.left_running = termination ? group.drain(straggle_seconds) : 0;
        group.end();
    }
    const std::string printed = output.text();
    run.output = printed + (printed.empty() || printed.ends_with('\n') ? "" : "\n") + messages.text();
    lines.read_on(output);
    run.printed_bytes = lines.size();
    run.printed_hash = lines.sum();
    if (run.is_success() && (purpose == Purpose::batch_job || jobs.has_any())) {
        run.seconds = seconds_by_slurm(jobs);
        run.is_batch_job = true;
        run.was_suspended = false;
    }
    return run;
}

} // namespace iosage::process
