#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/events.h"
#include "core/job.h"
#include "core/name_table.h"
#include "core/record.h"
#include "core/samples.h"

namespace iosage::inline core {

/// One rank's bytes over time at one layer, which the record's name gives.
struct Heatmap {
    RecordId id = 0;
    std::int64_t rank = 0;
    double bin_seconds = 0;
    std::vector<std::int64_t> bytes_written;
    std::vector<std::int64_t> bytes_read;
};

/// What a trace shows of one file and rank, and Darshan has no counter for.
struct UncountedCalls {
    /// Removals, new folders, links and listings; opens and stats that failed.
    std::int64_t metadata = 0;
    /// To a file that was opened with O_SYNC or O_DSYNC.
    std::int64_t synced_writes = 0;
    /// Of a stream whose buffer the program has set.
    std::int64_t buffer_bytes = 0;
};

enum class Resolution {
    totals,  ///< One record per layer, summed over files and ranks.
    records, ///< Per file and rank; a file that all ranks opened may have one shared record.
};

/// The storage for which a profile's times are forecasts, and what the job took where it ran.
struct Projection {
    StorageProfile storage;
    std::optional<double> measured_runtime_seconds;
    double measured_io_seconds = 0;
};

/// A job and its counters, in Darshan's vocabulary whatever the source.
struct Profile {
    Profile() {
        for (const Module module : all_modules) {
            table(module) = RecordTable(module);
        }
    }

    [[nodiscard]] const RecordTable& table(Module module) const { return tables_[static_cast<std::size_t>(module)]; }
    RecordTable& table(Module module) { return tables_[static_cast<std::size_t>(module)]; }

    std::string source;
    std::string format_version;
    Resolution resolution = Resolution::records;
    Job job;
    NameTable names;
    std::vector<StripeLayout> layouts;
    std::vector<Heatmap> heatmaps;

    ModuleSet present; ///< In the source, whether or not they were asked for.
    ModuleSet partial; ///< The recorder ran out of room, so later files are missing.
    ModuleSet damaged; ///< Some or all records could not be read.
    /// Modules that hold no file I/O, or that we do not know.
    std::vector<std::string> skipped_modules;

    /// False if a rank's number does not tell which process of the job it is, so that balance is unknown.
    bool ranks_are_comparable = true;
    /// False if the source does not time its calls, so that the time counters say nothing.
    bool has_durations = true;
    /// False if some of the common-size counters hold garbage.
    bool common_sizes_are_valid = true;
    /// With totals only: the slowest rank's time per layer, where the source gives it.
    std::array<std::optional<double>, all_modules.size()> slowest_rank_seconds{};

    /// Only of a trace, or of DXT where that was asked for.
    std::optional<EventSummary> events;
    /// The trace ends before its job did, or lacks some of its I/O.
    bool is_cut_short = false;
    /// By a record's module, id and rank.
    std::map<std::tuple<Module, RecordId, std::int64_t>, UncountedCalls> uncounted;
    /// The files that a trace shows to be removed after their last open, sorted.
    std::vector<RecordId> removed;
    /// Of the files that a trace shows to be written as drafts, and then renamed.
    std::map<RecordId, std::string> final_names;
    StackSamples stacks;
    /// Only of our own traces. The samples refer to the run's stacks and commands.
    std::shared_ptr<const SampledRun> sampled_run;
    std::vector<RunSample> samples;
    /// For each data file, the bytes that a trace shows to be mapped into memory.
    std::map<RecordId, double> mapped_bytes;
    std::optional<Projection> projection;

    std::vector<std::string> warnings;

private:
    std::array<RecordTable, all_modules.size()> tables_;
};

/// Joins the logs of a job's processes into one job. Logs become ranks in the order they started, and
/// timestamps count from the first start. Heatmaps are left out, since their bins do not line up.
Profile merge_profiles(std::vector<Profile> parts, std::string source);

} // namespace iosage::inline core
