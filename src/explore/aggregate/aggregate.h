#pragma once

#include "detect/diagnosis.h"
#include "explore/aggregate/cell_table.h"
#include "explore/exploration.h"

namespace iosage::explore {

/// The id of the process that stands for all ranks, in Darshan's shared records.
inline constexpr std::int64_t all_ranks = -1;

/// All that an exploration needs of its input, in a size that does not grow with the number of events.
struct Aggregate {
    std::string source;
    std::string format;
    std::string program;
    std::optional<double> runtime_seconds;
    std::optional<double> events;
    /// With those that did no I/O.
    std::int64_t processes = 1;
    bool knows_order = true;
    bool knows_metadata = true;
    /// Without them, every cell's time is 0.
    bool knows_durations = true;

    /// Processes are in rank order, threads by process, and files and calls by name.
    Catalogue::Entries names;
    /// By thread, file, time bin and kind.
    std::vector<Cell> cells;
    /// 0 if the cells have no times.
    Nanoseconds bin_width = 0;
    /// Where many files have forced the cells into long time bins: the same calls in short ones, without their files.
    std::vector<Cell> fine_cells;
    Nanoseconds fine_width = 0;
    /// Of all storage calls.
    Timeline timeline;
    std::optional<Overlap> overlap;
    /// Pairs of a file and a Lustre storage target that it lies on, sorted.
    std::vector<std::pair<std::uint32_t, std::int64_t>> targets;
    std::vector<ResourceUse> resources;
    std::vector<std::string> warnings;
    /// Of the whole job, whose findings' members are numbers of `names.files`.
    std::optional<detect::Diagnosis> diagnosis{};

    [[nodiscard]] const Call& call_of(const Cell& cell) const { return names.calls[cell.kind.call()]; }
    [[nodiscard]] const Process& process_of(const Cell& cell) const {
        return names.processes[names.threads[cell.thread].process];
    }
};

/// "rank 3", "node7 pid 4211", "all ranks".
std::string name_of(const Process& process);

/// The activity in some cells, each of whose time bins is `bin_width` long.
Timeline timeline_of(const Aggregate& aggregate, std::span<const Cell> cells, Nanoseconds bin_width);

} // namespace iosage::explore
