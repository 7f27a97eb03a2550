#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace iosage::workflow {

/// A place in one of a Workflow's lists.
using Index = std::uint32_t;

enum class TaskState : std::uint8_t {
    done,
    cached, ///< Done, with the metrics and times of an earlier run.
    failed, ///< Or aborted, or still running. It counts in no metric of its stage.
};

/// The engines whose settings IOSage can write.
enum class Engine : std::uint8_t { other, nextflow, snakemake };

/// What only a log or a trace shows of a task.
struct CallTotals {
    /// The slowest process's time in I/O calls, and the part of that in calls that move no data.
    std::optional<double> seconds;
    double metadata_seconds = 0;
    double metadata_calls = 0;
    /// Those that it made, opened or removed without moving data in them.
    double empty_files = 0;
    double processes = 1;
    /// Those that move more than a trifle of the data.
    double io_processes = 1;
    /// The busiest of those against the typical one.
    double imbalance = 1;
    double straggler_seconds = 0;
    double checkpoints = 0;
    double checkpoint_bytes = 0;
    /// Its time on a core or in line for one, over all its processes.
    std::optional<double> runnable_seconds;
};

/// One attempt at a piece of work. Times are seconds, and points in time are on one clock for all tasks.
struct Task {
    /// Unique among those that have not failed.
    std::string id;
    Index stage = 0;
    TaskState state = TaskState::done;
    /// It ran in a folder on the node's own disk. False also where the input does not say.
    bool uses_scratch = false;
    std::optional<double> start;
    /// Of its command, without the time around that.
    std::optional<double> runtime;
    /// From its submission to its start. It includes the staging where that is not known by itself.
    std::optional<double> queue_seconds;
    /// Between its start and its end, but outside its command: files are staged, and a container starts.
    std::optional<double> staging_seconds;
    std::optional<double> cpu_seconds;
    /// Those allotted to it.
    std::optional<double> cores;
    std::optional<double> bytes_read;
    std::optional<double> bytes_written;
    /// Read and write calls.
    std::optional<double> requests;
    std::optional<CallTotals> calls;
    std::string node;
    /// By these a log finds its task: the scheduler's number for it, and its working folder or the end of that.
    std::string job_id;
    std::string folder;
    /// The log or trace that `calls` come from.
    std::string log;
    /// Each without repeats.
    std::vector<Index> parents;
    std::vector<Index> inputs;
    std::vector<Index> outputs;

    /// From its start to its end, as far as that is known.
    [[nodiscard]] double held_seconds() const { return runtime.value_or(0) + staging_seconds.value_or(0); }
};

struct File {
    std::string name;
    std::optional<double> bytes;
    /// The most processes that wrote to it at once and on their own; 0 if that is not known.
    double concurrent_writers = 0;
};

/// One run of a pipeline, whatever it was read from.
struct Workflow {
    std::string name;
    /// The file or folder, for messages.
    std::string source;
    /// "WfFormat 1.5", "Nextflow trace".
    std::string format;
    Engine engine = Engine::other;
    /// Two files of the same run have the same one. Empty if the input has nothing to know a run by.
    std::optional<std::uint64_t> digest;
    std::vector<std::string> stages;
    /// The stages are named for the programs that ran, and not by the engine.
    bool stages_are_programs = false;
    std::vector<Task> tasks;
    std::vector<File> files;
    /// Without them, a task that has no parents may still have waited for others.
    bool has_dependencies = false;
    /// The tasks' bytes or CPU times are polled, or count more than files, and so are only estimates.
    bool volumes_are_estimates = false;
    bool cpu_times_are_estimates = false;
    /// Only where the source states it.
    std::optional<double> makespan;
    /// Each in lower case and without a full stop.
    std::vector<std::string> warnings;
};

} // namespace iosage::workflow
