#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/samples.h"
#include "detect/diagnosis.h"
#include "explore/phases.h"

namespace iosage::explore {

/// WisIO's levels.
enum class Severity { none, trivial, very_low, low, medium, high, very_high, critical };
inline constexpr std::array<std::string_view, 8> severity_names{"none",   "trivial", "very low",  "low",
                                                                "medium", "high",    "very high", "critical"};

constexpr std::string_view name_of(Severity level) {
    return severity_names[static_cast<std::size_t>(level)];
}

/// Calls of one kind. Their time is summed over all threads.
struct Work {
    double calls = 0;
    double bytes = 0;
    double seconds = 0;
};

/// What a set of calls comes to.
struct Totals {
    Work reads;
    Work writes;
    Work syncs;
    /// All other calls.
    Work metadata;
    /// Among the reads and writes: those of at most 100 KiB, and those that move backward in their file.
    Work small_reads;
    Work small_writes;
    Work random;
    /// The time of the thread that has the most.
    double slowest_seconds = 0;
    std::size_t files = 0;
    std::size_t processes = 0;

    [[nodiscard]] double calls() const { return reads.calls + writes.calls + syncs.calls + metadata.calls; }
    [[nodiscard]] double bytes() const { return reads.bytes + writes.bytes; }
    [[nodiscard]] double seconds() const { return reads.seconds + writes.seconds + syncs.seconds + metadata.seconds; }
};

/// One row of a view: a file, a process, a time bin, a folder.
struct Subject {
    std::string name;
    Totals totals;
    std::string costliest_call;
    /// Its share of the view's calls over its share of the view's time, and the arc tangent of that in degrees.
    std::optional<double> slope;
    std::optional<double> angle;
    /// What the findings lose here, on the slowest thread.
    double lost_seconds = 0;
    /// By the angle or by the time lost, whichever is graver, but `none` unless a finding loses real time here.
    Severity level = Severity::none;
    /// The ids of those findings.
    std::vector<std::string> findings;
};

struct View {
    /// file, process, time, folder, family, node, application, layer, call, or a user's grouping.
    std::string name;
    std::size_t subject_count = 0;
    /// The costliest, by time lost and then by time. There may be fewer than `subject_count`.
    std::vector<Subject> subjects;
};

/// A part of a finding's time.
struct Place {
    std::string name;
    double share = 0;
};

struct Reason {
    std::string rule;
    std::string text;
    /// The card that explains it, and that card's usual change. Both may be empty.
    std::string pattern;
    std::string change;
};

/// One cause of lost time, wherever it shows.
struct Bottleneck {
    /// The diagnosis's id for it. Of a user's rule, that rule's, with the call if it goes by call: "probing:open".
    std::string id;
    std::string title;
    Severity level = Severity::none;
    /// What the diagnosis expects a change to save. For a rule, the slowest thread's time beyond what the bytes would
    /// take at the reference bandwidth.
    double lost_seconds = 0;
    std::optional<double> share_of_run;
    std::optional<double> angle;
    Totals totals;
    /// The first is the cause; the others hold for most of the same calls.
    std::vector<Reason> reasons;
    /// The few costliest of each.
    std::vector<Place> files;
    std::vector<Place> processes;
    /// "throughout the run", "in 6 phases, every 60 s"; empty if the input has no times.
    std::string when;
    /// The id of its cause; empty if it is one.
    std::string symptom_of;
};

/// I/O and computation by their real intervals, per process, then summed over processes.
struct Overlap {
    double compute_seconds = 0;
    /// The time in which a process had any I/O call running, and the part of it without computation.
    double io_seconds = 0;
    double unoverlapped_seconds = 0;
    double slowest_unoverlapped_seconds = 0;
};

struct Workload {
    std::string source;
    std::string format;
    std::string program;
    std::optional<double> runtime_seconds;
    /// Of all layers, before any filter. Empty for counters.
    std::optional<double> events;
    std::size_t processes = 0;
    std::size_t threads = 0;
    std::size_t nodes = 0;
    std::size_t applications = 0;
    /// From here on, of the chosen calls.
    Totals totals;
    /// Files that several processes used.
    std::size_t shared_files = 0;
    /// False if the input cannot show `totals.random`, or `totals.metadata` and `totals.syncs`.
    bool knows_order = true;
    bool knows_metadata = true;
    /// False if all seconds of calls are 0 for being unknown. Subjects then rank by their calls.
    bool knows_durations = true;
    /// Calls per size, in Darshan's bins: up to 100 B, 1, 10 and 100 KiB, 1, 4, 10 and 100 MiB, 1 GiB, and more.
    std::array<double, size_bin_count> read_sizes{};
    std::array<double, size_bin_count> write_sizes{};
    std::optional<Overlap> overlap;
};

/// Processes by time. Where there are many, a row is the mean of several neighbours.
struct HeatGrid {
    double bin_seconds = 0;
    std::size_t bins = 0;
    /// "rank 3", "ranks 0-781". At most 128; empty if the input has no times.
    std::vector<std::string> rows;
    /// Row after row, with at most 256 bins each. `seconds` is empty if only bytes are known.
    std::vector<double> bytes_read;
    std::vector<double> bytes_written;
    std::vector<double> seconds;
};

/// One process, or several neighbours, in rank order.
struct BalanceBar {
    std::string name;
    /// The mean and the greatest among them.
    double seconds = 0;
    double most_seconds = 0;
    double bytes = 0;
    double most_bytes = 0;
};

/// A Lustre storage target's even share of the files that lie on it.
struct TargetLoad {
    std::int64_t target = 0;
    double files = 0;
    double bytes = 0;
    double seconds = 0;
};

/// One subject's calls, seen through other views.
struct DrillDown {
    std::string view;
    std::string subject;
    std::vector<View> views;
};

/// What only the HTML report shows. Its size is bounded, whatever the job's.
struct Charts {
    HeatGrid heat;
    /// At most 256.
    std::vector<BalanceBar> balance;
    /// The 256 costliest, in the order of their numbers; empty without Lustre records.
    std::vector<TargetLoad> targets;
    /// For the costliest subjects of the file, family, process and time views.
    std::vector<DrillDown> drill_downs;
    std::vector<ResourceUse> resources;
};

struct Characterisation;
struct Resemblance;

struct Exploration {
    Workload workload;
    /// The filters in force, in words; empty if there are none.
    std::string selection;
    /// Of the whole job, whatever the filters.
    std::optional<detect::Diagnosis> diagnosis;
    /// The most time lost first.
    std::vector<Bottleneck> findings;
    Phases phases;
    /// The width of the time view's bins; empty if the input has no times.
    std::optional<double> bin_seconds;
    std::vector<View> views;
    Charts charts;
    /// Null if the input has no times.
    std::shared_ptr<const Characterisation> character;
    /// Null unless labelled runs were given.
    std::shared_ptr<const Resemblance> resemblance;
    std::vector<std::string> warnings;
};

} // namespace iosage::explore
