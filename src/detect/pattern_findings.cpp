#include "detect/finding.h"

#include <algorithm>
#include <set>

#include "base/statistics.h"
#include "detect/budget/excess.h"

namespace iosage::detect {
namespace {

/// Families are named until they hold this much of the job's amount; after that, only those with a notable share.
constexpr double covered_share = 0.8;
constexpr double notable_share = 0.1;
/// Beyond this share of the bytes on one rank, the others can only have sent it their data.
constexpr double single_rank_share = 0.95;
/// Bytes per second. Handing out an input is a plain copy, so its volume bounds its cost; a writer may also
/// reorder, format and compress.
constexpr double slowest_scatter_rate = 1e8;
/// Of compressed bytes, for one process.
constexpr double slowest_inflating_rate = 1e8;

/// The data families that hold most of an amount, largest first.
std::vector<std::size_t> main_holders(const JobView& job, Amount amount) {
    const std::vector<Family>& families = job.families();
    std::vector<std::size_t> order;
    double total = 0;
    for (std::size_t index = 0; index < families.size(); ++index) {
        if (families[index].role == FileRole::data && families[index].amounts[amount] > 0) {
            order.push_back(index);
            total += families[index].amounts[amount];
        }
    }
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return families[index].amounts[amount]; });
    std::size_t taken = 0;
    for (double covered = 0; taken < order.size(); ++taken) {
        const double share = families[order[taken]].amounts[amount] / total;
        if (covered >= covered_share && share < notable_share) {
            break;
        }
        covered += share;
    }
    order.resize(taken);
    return order;
}

std::vector<std::size_t> responsible_families(JobView& job, const Observation& observation, const Detector& detector,
                                              const Card& card, double threshold) {
    const auto fires = [&](const Scope& scope) { return detector.probability(card.name, scope) > threshold; };
    std::vector<std::size_t> responsible;
    if (detector.judges_totals() || fires(observation.scopes[0])) {
        responsible = main_holders(job, card.ranking_amount);
        if (responsible.empty()) {
            responsible = main_holders(job, Amount::files);
        }
        // Where some of a few families show the pattern by themselves, the others are left out.
        std::vector<std::size_t> confirmed = responsible;
        if (responsible.size() > 1 && responsible.size() <= most_named_families && !card.grows_with_files) {
            std::erase_if(confirmed,
                          [&](std::size_t family) { return !fires(job.scope_of(job.families()[family].files)); });
        }
        responsible = confirmed.empty() ? responsible : confirmed;
    }
    for (const Scope& scope : observation.scopes) {
        if (scope.family && std::ranges::count(responsible, *scope.family) == 0 && fires(scope)) {
            responsible.push_back(*scope.family);
        }
    }
    return responsible;
}

/// A family's files, or only the one that holds nearly all of its amount.
FileList dominant_files(const Activity& activity, const Family& family, Amount amount) {
    for (const std::uint32_t file : family.files) {
        if (share_of(activity.files[file].amounts[amount], family.amounts[amount]) > 0.95) {
            return {file};
        }
    }
    return family.files;
}

/// A database also syncs the folder of its journal.
void add_synced_folders(const JobView& job, std::vector<FileList>& groups) {
    const std::vector<FileUse>& files = job.activity().files;
    std::set<std::string_view> folders;
    for (const FileList& group : groups) {
        if (files[group[0]].amounts[Amount::syncs] > 0) {
            folders.insert(folder_of_path(files[group[0]].name));
        }
    }
    for (std::uint32_t index = 0; index < files.size() && !folders.empty(); ++index) {
        const Amounts& amounts = files[index].amounts;
        if (amounts[Amount::bytes] == 0 &&
            amounts[Amount::seconds] - amounts[Amount::metadata_seconds] > job.io_seconds() / 50 &&
            folders.contains(files[index].name) &&
            std::ranges::none_of(groups, [&](const FileList& group) { return std::ranges::count(group, index) > 0; })) {
            groups.push_back({index});
        }
    }
}

std::string unseen_cost(const JobView& job, const Card& card, const Finding& finding) {
    const Activity& activity = job.activity();
    const bool inside_mpiio =
        std::ranges::all_of(finding.members, [&](std::uint32_t file) { return activity.files[file].is_funnelled; });
    if (card.may_hide_a_gather && finding.behaviour.busiest_rank_share >= single_rank_share && !inside_mpiio &&
        !job.is_sampled()) {
        const Amounts& amounts = finding.behaviour.amounts;
        if (amounts[Amount::bytes_written] > amounts[Amount::bytes] / 2) {
            return "a gather to that rank, which the log cannot see";
        }
        if (amounts[Amount::bytes] / slowest_scatter_rate >=
            negligible_share_of_run * job.profile().job.runtime_seconds.value_or(0)) {
            return "a scatter from that rank, which the log cannot see";
        }
    }
    if (card.grows_with_files && job.profile().partial.has_any({Module::posix, Module::stdio, Module::dfs})) {
        return "the time in the files that this partial log lacks";
    }
    return "";
}

/// Where the library's own time is not recorded, the reads are the least that a chunk costs each time.
void note_chunks_read_again(const JobView& job, const Card& card, Finding& finding) {
    const auto is_untimed_input = [&](std::uint32_t member) {
        const FileUse& file = job.activity().files[member];
        return file.is_input() && file.has_library_name() && file.time_layer != Layer::library;
    };
    const double repeated = finding.behaviour.amounts[Amount::repeated_bytes];
    if (card.ranking_amount == Amount::wasted_bytes && repeated > 0 && !job.is_sampled() &&
        std::ranges::all_of(finding.members, is_untimed_input)) {
        finding.unseen_cost = "inflating any compressed chunks each time, which the log cannot see";
        finding.most_unseen_seconds = share_of(repeated, finding.behaviour.active_ranks) / slowest_inflating_rate;
    }
}

} // namespace

Finding explain_pattern(JobView& job, const Observation& observation, const Detector& detector, const Card& card,
                        double threshold) {
    std::vector<FileList> groups;
    for (const std::size_t family : responsible_families(job, observation, detector, card, threshold)) {
        groups.push_back(dominant_files(job.activity(), job.families()[family], card.ranking_amount));
    }
    if (card.ranking_amount == Amount::wasted_bytes) {
        add_synced_folders(job, groups);
    }
    Finding finding = finding_on(job, groups);
    finding.id = card.name;
    finding.pattern = card.name;
    finding.title = card.title;
    if (card.costs_only_metadata_time) {
        finding.seconds = std::min(finding.seconds, finding.behaviour.time.metadata);
    }
    estimate_excess(job, card, finding);
    finding.unseen_cost = unseen_cost(job, card, finding);
    note_chunks_read_again(job, card, finding);

    // The evidence speaks of the named files, unless only the job as a whole shows the pattern.
    const Scope named = job.scope_of(finding.members);
    const Scope* evidence_scope = &named;
    for (const Scope& scope : observation.scopes) {
        if (!(detector.probability(card.name, *evidence_scope) > threshold) &&
            detector.probability(card.name, scope) > detector.probability(card.name, *evidence_scope)) {
            evidence_scope = &scope;
        }
    }
    finding.evidence = detector.explain(card.name, observation, *evidence_scope);
    return finding;
}

} // namespace iosage::detect
