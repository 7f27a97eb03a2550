#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/id_index.h"
#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/reference.h"
#include "detect/causes/rank_times.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

constexpr double straggling_factor = 3;
/// Ranks of any job differ by a few tenths of a second.
constexpr double least_delay_seconds = 0.5;
constexpr double least_delay_share = 0.05;
constexpr std::size_t most_named_ranks = 8;

struct Straggling {
    /// The slowest first.
    std::vector<RankTime> slow;
    /// The lower median of the ranks that do like work, and their number.
    double usual_seconds = 0;
    double peers = 0;
    double fastest_seconds = 0;
};

bool does_like_work(const RankTime& one, const RankTime& other) {
    const auto is_within = [](double a, double b, double factor) { return a <= factor * b && b <= factor * a; };
    return is_within(one.bytes, other.bytes, 1.25) && is_within(one.requests, other.requests, 2);
}

std::optional<Straggling> straggling_in(const JobView& job, const FileList& files) {
    std::vector<RankTime> ranks = time_by_rank(job.activity(), files);
    std::ranges::stable_sort(ranks, std::greater(), &RankTime::data_seconds);
    if (ranks.empty() || ranks[0].bytes == 0 || ranks[0].count > 1) {
        return std::nullopt;
    }
    std::erase_if(ranks, [slowest = ranks[0]](const RankTime& other) { return !does_like_work(slowest, other); });
    Straggling found;
    found.fastest_seconds = ranks.back().data_seconds;
    for (const RankTime& rank : ranks) {
        found.peers += rank.count;
    }
    // The lower median still shows one slow node of two.
    double slower = 0;
    for (auto rank = ranks.begin(); slower <= found.peers / 2; ++rank) {
        slower += rank->count;
        found.usual_seconds = rank->data_seconds;
    }
    const double least =
        std::max(least_delay_seconds, least_delay_share * job.profile().job.runtime_seconds.value_or(0));
    std::ranges::copy_if(ranks, std::back_inserter(found.slow), [&](const RankTime& rank) {
        return rank.data_seconds >= std::max(straggling_factor * found.usual_seconds, found.usual_seconds + least);
    });
    return found.slow.empty() ? std::nullopt : std::optional(std::move(found));
}

/// Ranks that write into each other's blocks wait for locks, some much longer than others. That spreads their times
/// widely, and slows the usual rank too. Stragglers stand alone above ranks that are level and fast.
bool may_be_locks(const JobView& job, const FileList& files, const Behaviour& behaviour, const Straggling& found) {
    const std::vector<FileUse>& all = job.activity().files;
    if (std::ranges::none_of(files, [&](std::uint32_t file) { return all[file].has_colliding_writes; })) {
        return false;
    }
    IdIndex ids(files.size());
    for (const std::uint32_t file : files) {
        ids.insert(all[file].id);
    }
    double fastest = 0;
    bool has_shared_records = false;
    for (const Record record : job.profile().table(Module::posix)) {
        if (record.is_shared() && ids.find(record.id())) {
            fastest += record.seconds(posix::F_FASTEST_RANK_TIME);
            has_shared_records = true;
        }
    }
    const double reference = reference_for(job, files, behaviour, behaviour.active_ranks).reference_seconds;
    return (has_shared_records ? fastest : found.fastest_seconds) < found.usual_seconds / 2 ||
           found.usual_seconds > reference || static_cast<double>(found.slow.size()) > found.peers / 4;
}

std::vector<std::string> nodes_of(const Job& job, const std::vector<std::int64_t>& ranks) {
    std::set<std::string> nodes;
    for (const std::int64_t rank : ranks) {
        if (const auto node = job.node_of_rank.find(rank); node != job.node_of_rank.end()) {
            nodes.insert(node->second);
        }
    }
    return nodes.size() < job.nodes.size() ? std::vector(nodes.begin(), nodes.end()) : std::vector<std::string>();
}

} // namespace

std::optional<Finding> find_stragglers(JobView& job) {
    if (!job.activity().ranks_are_comparable || job.activity().processes < 2 ||
        job.io_seconds() < least_delay_seconds) {
        return std::nullopt;
    }
    auto finding = measured_finding(
        job, stragglers_id, [](const FileUse& /*any*/) { return true; },
        [&](const FileList& files, const Behaviour& behaviour) {
            const std::optional<Straggling> own = straggling_in(job, files);
            return own && !may_be_locks(job, files, behaviour, *own);
        });
    const auto found = finding ? straggling_in(job, finding->members) : std::nullopt;
    if (!finding || !found) {
        return std::nullopt;
    }
    const RankTime& slowest = found->slow[0];
    finding->title = "Some ranks take far longer for the same I/O";
    finding->precedence = Precedence::stragglers;
    finding->excess.data =
        std::min(1.0, share_of(slowest.data_seconds - found->usual_seconds, finding->behaviour.time.data));
    std::ranges::transform(found->slow, std::back_inserter(finding->slow_ranks), &RankTime::rank);
    finding->evidence.push_back(
        {"slowdown",
         fmt::format("rank {} took {} for {}, where the usual among {} with as much to move is {}", slowest.rank,
                     format_seconds(slowest.data_seconds), format_bytes(slowest.bytes),
                     format_count(found->peers, "rank"), format_seconds(found->usual_seconds)),
         ratio(slowest.data_seconds, found->usual_seconds), 1});
    if (const std::size_t count = found->slow.size(); count > 1) {
        std::vector named(finding->slow_ranks.begin(),
                          finding->slow_ranks.begin() + static_cast<std::ptrdiff_t>(std::min(count, most_named_ranks)));
        std::ranges::sort(named);
        finding->evidence.push_back(
            {"stragglers",
             fmt::format("{} ranks took at least three times as long: {}{}", format_count(count),
                         fmt::join(named, ", "), count > named.size() ? " and others" : ""),
             static_cast<double>(count), 0});
    }
    finding->slow_nodes = nodes_of(job.profile().job, finding->slow_ranks);
    if (const std::span<const std::string> nodes = finding->slow_nodes; !nodes.empty()) {
        finding->evidence.push_back(
            {"", fmt::format("{} ran on {} of the {} nodes: {}{}", found->slow.size() > 1 ? "they" : "it", nodes.size(),
                             format_count(job.profile().job.nodes.size()),
                             fmt::join(nodes.first(std::min(nodes.size(), most_named_ranks)), ", "),
                             nodes.size() > most_named_ranks ? " and others" : "")});
    }
    return finding;
}

} // namespace iosage::detect
