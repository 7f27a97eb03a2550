#include "diagnose/job_history.h"

#include <algorithm>
#include <utility>

#include "explore/aggregate/aggregate_builder.h"
#include "explore/aggregate/counter_aggregate.h"
#include "explore/explore.h"
#include "explore/measure.h"
#include "formats/darshan/dxt.h"
#include "formats/darshan/log_reader.h"

namespace iosage::diagnose {
namespace {

/// A diagnosis takes milliseconds, so the DXT of a larger log is left to `explore`.
constexpr std::uint64_t largest_log_with_dxt = 16 * MiB;
/// A heatmap's bins are at least 0.1 s.
constexpr double shortest_run_with_phases = 2;

} // namespace

void JobHistory::read_log() {
    const InputFile* log = std::exchange(log_, nullptr);
    if (log == nullptr) {
        return;
    }
    if (profile_.present.has(Module::dxt_posix) && !profile_.partial.has(Module::dxt_posix) &&
        log->size() <= largest_log_with_dxt) {
        explore::AggregateBuilder builder({});
        dxt_ = darshan::open_dxt_trace(*log, profile_);
        events_ = builder.build(scan(*dxt_, {builder.observer()}, 1));
    } else if (profile_.present.has(Module::heatmap)) {
        heatmap_ = explore::heatmap_timeline(darshan::read_log(*log, {Module::heatmap}));
    }
}

std::string JobHistory::when(const detect::JobView& job, const detect::Finding& finding) {
    const double run = profile_.job.runtime_seconds.value_or(0);
    if (!events_ && !profile_.present.has(Module::dxt_posix) && run < shortest_run_with_phases) {
        return "";
    }
    read_log();
    const detect::Activity& activity = job.activity();
    const detect::Amounts& amounts = finding.behaviour.amounts;
    const bool is_in_transfers = amounts[detect::Amount::metadata_seconds] < amounts[detect::Amount::seconds] / 2;
    if (events_ && (events_->knows_metadata || is_in_transfers)) {
        std::vector<std::string_view> paths(finding.members.size());
        std::ranges::transform(finding.members, paths.begin(),
                               [&](std::uint32_t file) { return activity.files[file].name; });
        std::sort(paths.begin(), paths.end());
        return explore::describe_when(explore::phases_of(*events_, explore::cells_of_files(*events_, paths)), run);
    }
    // A heatmap knows no files, so it speaks only for those that make up most of it.
    constexpr double most = 0.75;
    const bool fills_heatmap = amounts[detect::Amount::bytes] >= most * (activity.bytes_read + activity.bytes_written);
    return is_in_transfers && fills_heatmap ? explore::describe_when(explore::find_phases(heatmap_), run) : "";
}

const Trace* JobHistory::events() {
    read_log();
    return dxt_ ? dxt_.get() : trace_;
}

explore::Aggregate JobHistory::overview() {
    read_log();
    if (events_ && profile_.events) {
        return std::move(*events_);
    }
    explore::Aggregate aggregate = explore::aggregate_counters(profile_);
    aggregate.timeline = events_ ? std::move(events_->timeline) : std::move(heatmap_);
    // The diagnosis has the log's own.
    aggregate.warnings.clear();
    return aggregate;
}

} // namespace iosage::diagnose
