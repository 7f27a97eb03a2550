#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/input_file.h"
#include "core/events.h"

namespace iosage::iotrace {

using Fields = std::map<std::string, std::string, std::less<>>;

/// Empty if the field is missing or no whole number.
std::optional<std::int64_t> number_in(const Fields& fields, std::string_view key);
std::string text_in(const Fields& fields, std::string_view key);

/// Where a piece of a lane lies in the file.
struct Piece {
    std::uint64_t offset = 0;
    std::uint32_t length = 0;
    /// Into `ProcessIndex::programs`.
    std::uint32_t program = 0;
    std::uint64_t lane = 0;
    std::uint64_t position = 0;
};

struct TimedSample {
    /// On the node's own clock.
    Nanoseconds time = 0;
    Nanoseconds weight = 0;
    RunSample::State state{};
};

/// Times here are on the node's own clock.
struct ProcessIndex {
    std::int32_t id = 0;
    std::optional<std::int64_t> rank;
    /// Those that its launcher has started in all; 0 if it did not say.
    std::int64_t ranks = 0;
    /// One for each exec.
    std::vector<std::string> programs;
    std::string command;
    /// The one that it began with, if it has run another since; and when it began the last.
    std::string earlier_command{};
    Nanoseconds last_exec = 0;
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    bool has_ended = false;
    std::int64_t parent = 0;
    std::optional<Nanoseconds> cpu_time{};
    Nanoseconds waited_for_core = 0;
    std::optional<std::int64_t> exit_status{};
    std::vector<Piece> pieces;
    std::uint64_t record_bytes = 0;
    /// Where its first program started.
    std::string folder{};
    /// These two are filled in after the index is made.
    std::vector<TimedSample> samples{};
    std::uint32_t script_command = RunSample::no_command;
};

/// The frames of one node's file, without their records.
struct NodeIndex {
    std::string path;
    std::string node;
    /// Unix time less the node's own.
    Nanoseconds clock = 0;
    Nanoseconds first_time = INT64_MAX;
    Nanoseconds last_time = 0;
    std::vector<ProcessIndex> processes;
    std::vector<Fields> runs;
    std::vector<Fields> notes;
    /// One for each component of a file.
    std::vector<Fields> layouts;
    /// The notes on data sets and source lines.
    std::vector<Fields> details;
    std::vector<Piece> stacks;
    /// For each key of the samples, their times and values.
    std::map<std::string, std::vector<std::pair<Nanoseconds, double>>, std::less<>> samples;
    std::uint64_t damaged_bytes = 0;
};

/// Steps over damage. Throws if the file is of a newer version.
NodeIndex index_node(const InputFile& file);

/// A shell runs its last command in its own process. One that has started others before is given as two: the
/// shell, and that command as its child under the same id.
std::vector<ProcessLifetime> lifetimes_of(const std::vector<NodeIndex>& nodes, Nanoseconds origin);

/// Moves the times of a node whose clock is shown wrong by when the run began and ended, with a warning.
void align_clocks(std::vector<NodeIndex>& nodes, TraceInfo& info);

/// Where the command is srun, salloc or sbatch, leaves out that program and its wait for the job.
void leave_out_queue(std::vector<NodeIndex>& nodes);

/// Turns the notes on what the tracer could not see into warnings.
void explain_notes(const std::vector<NodeIndex>& nodes, TraceInfo& info);

/// From the samples of all nodes. `origin` is Unix time. A quantity that was 0 throughout is left out.
std::vector<ResourceUse> resource_use(const std::vector<NodeIndex>& nodes, Nanoseconds origin, Nanoseconds runtime);

} // namespace iosage::iotrace
