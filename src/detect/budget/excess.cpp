#include "detect/budget/excess.h"

#include <algorithm>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/reference.h"
#include "detect/sampled/rest_of_run.h"

namespace iosage::detect {
namespace {

/// Some of every run is start-up.
constexpr double most_saved_share = 0.99;
/// What a log cannot see is taken to cost no more than this many times what it does see.
constexpr double most_unseen_factor = 4;
constexpr double least_reopenings = 20;

/// Even a cache charges for each request as for a page, so small ones lose that much on any storage.
double share_in_fixed_costs(const Amounts& amounts) {
    const double fixed = amounts[Amount::requests] * double{4 * KiB};
    return share_of(fixed, fixed + amounts[Amount::bytes]);
}

double share_in_requests(const JobView& job, const Finding& finding) {
    const double beyond = share_beyond_reference(job, finding);
    const Amounts& amounts = finding.behaviour.amounts;
    // Large pieces near the reference may well get slower by being joined.
    if (beyond < 1 - 1 / near_factor && amounts[Amount::small_requests] < amounts[Amount::requests] / 2) {
        return 0;
    }
    return std::max(beyond, share_in_fixed_costs(amounts));
}

void estimate_waste(const JobView& job, Finding& finding) {
    const Amounts& amounts = finding.behaviour.amounts;
    finding.precedence = Precedence::waste;
    if (amounts[Amount::synced_bytes] >= amounts[Amount::repeated_bytes]) {
        // Darshan books some syncs as metadata calls.
        const double share = std::max(0.5, share_beyond_reference(job, finding));
        finding.excess = {share, share, share, share};
        finding.title = amounts[Amount::syncs] > 0 ? "Files are synced again and again" : finding.title;
    } else {
        finding.excess =
            shares_of_transfers(std::min(1.0, share_of(amounts[Amount::repeated_bytes], amounts[Amount::bytes])));
        finding.excess.conversion = finding.excess.data;
        finding.title = "The same data is moved again and again";
    }
}

void estimate_imbalance(const JobView& job, Finding& finding) {
    const Behaviour& behaviour = finding.behaviour;
    const auto seconds_for = [&](double processes) {
        return reference_for(job, finding.members, behaviour, processes).reference_seconds;
    };
    const double busy = share_of(1, behaviour.busiest_rank_share);
    const double share = std::clamp(1 - share_of(seconds_for(behaviour.processes), seconds_for(busy)), 0.25, 0.9);
    finding.precedence = Precedence::imbalance;
    finding.excess = shares_of_transfers(share);
    finding.excess.conversion = 1 - share_of(busy, behaviour.processes);
    finding.excess.gather = 1;
}

double speedup_from(double saving, double run) {
    return run / (run - std::min(saving, most_saved_share * run));
}

} // namespace

double share_beyond_reference(const JobView& job, const Finding& finding) {
    const Behaviour& behaviour = finding.behaviour;
    const bool is_funnelled = !finding.members.empty() && job.activity().files[finding.members[0]].is_funnelled;
    const double needed =
        reference_for(job, finding.members, behaviour, is_funnelled ? behaviour.processes : behaviour.active_ranks)
            .reference_seconds;
    const double taken = behaviour.call_seconds - behaviour.time.metadata;
    return taken > needed ? 1 - needed / taken : 0;
}

void estimate_excess(const JobView& job, const Card& card, Finding& finding) {
    const Amounts& amounts = finding.behaviour.amounts;
    if (card.costs_only_metadata_time) {
        finding.precedence = Precedence::metadata;
        finding.excess.metadata = 1;
        // A file that is opened for each write also gets a small request each time, which the same change removes.
        if (job.profile().sampled_run != nullptr &&
            amounts[Amount::writes] >= least_reopenings * amounts[Amount::files] &&
            amounts[Amount::writes] <= amounts[Amount::metadata_calls] &&
            amounts[Amount::writes] >= amounts[Amount::metadata_calls] / 4) {
            finding.precedence = Precedence::files;
            finding.excess.library = 1;
            finding.excess.data = share_in_requests(job, finding);
            finding.seconds = std::min(finding.behaviour.slowest_seconds, job.io_seconds());
        }
    } else if (card.ranking_amount == Amount::wasted_bytes) {
        estimate_waste(job, finding);
    } else if (card.may_hide_a_gather) {
        estimate_imbalance(job, finding);
    } else if (card.grows_with_files) {
        finding.precedence = Precedence::files;
        finding.excess = shares_of_transfers(share_in_requests(job, finding));
        finding.excess.metadata = 1;
    } else {
        const bool is_order = card.ranking_amount == Amount::jumps;
        const bool is_guess = is_order && amounts[Amount::jumps_from_seeks] > amounts[Amount::jumps] / 2;
        finding.precedence = card.ranking_amount == Amount::shared_requests ? Precedence::sharing
                             : is_guess                                     ? Precedence::metadata
                             : is_order                                     ? Precedence::order
                                                                            : Precedence::requests;
        finding.excess = shares_of_transfers(share_in_requests(job, finding));
        // With so few opens, the time of metadata calls is that of a stream's seeks.
        const bool is_in_seeks = amounts[Amount::bytes_of_unknown_order] > amounts[Amount::bytes] / 2 ||
                                 amounts[Amount::jumps_from_seeks] > 0;
        finding.excess.metadata = is_in_seeks ? finding.excess.data : 0;
    }
}

void forecast_gain(const JobView& job, Finding& finding) {
    const Profile& profile = job.profile();
    if (!profile.has_durations) {
        return;
    }
    const Behaviour& behaviour = finding.behaviour;
    const double within_run = std::min(1.0, share_of(job.io_seconds(), behaviour.slowest_seconds));
    const double saving = behaviour.time.within(finding.excess) * within_run * finding.efficacy;
    finding.saving_seconds = saving;
    const std::optional<RestOfRun> rest = rest_of_run(job);
    const double run = profile.job.runtime_seconds.value_or(0) - rest.value_or(RestOfRun()).tracing;
    const double at_stake = finding.unseen_cost.empty()
                                ? saving
                                : std::max(most_unseen_factor * finding.seconds, finding.most_unseen_seconds);
    // A forecast may be low by half.
    finding.worth_changing = finding.by_design.empty() &&
                             std::max(at_stake, finding.seconds) >= negligible_share_of_run * run &&
                             at_stake >= std::max(negligible_seconds, negligible_share_of_run * run / 2);
    // The shape of the calls is then a library's own, and a little time in them is not worth finding out how to change
    // it.
    if (finding.pattern && behaviour.call_seconds < behaviour.slowest_seconds / 2 && is_little(job, saving)) {
        finding.worth_changing = false;
    }
    if (run <= 0 || !finding.unseen_cost.empty()) {
        return;
    }
    // Workers that are no ranks may do their I/O while the program computes, unless samples show one at work
    // throughout.
    const bool may_overlap = !profile.ranks_are_comparable && profile.job.processes > 1 &&
                             (!rest || rest->waiting >= little_share_of_run * run);
    finding.speedup = {speedup_from(saving, run), speedup_from(may_overlap ? 0 : least_part_of_saving * saving, run),
                       speedup_from(most_part_of_saving * saving, run)};
    // Ranks also wait for each other between their calls, which no timer sees.
    if (finding.is_bounded && profile.job.processes == 1 && !profile.is_cut_short && !profile.projection &&
        job.io_seconds() < run) {
        finding.max_speedup = run / (run - job.io_seconds());
        finding.speedup->highest = std::min(finding.speedup->highest, *finding.max_speedup);
    }
}

} // namespace iosage::detect
