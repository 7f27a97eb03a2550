#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/file_amounts.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

/// Smaller files time the client's cache, not the target.
constexpr auto least_file_bytes = static_cast<double>(4 * MiB);
constexpr std::size_t least_peers = 6;
constexpr double slow_factor = 3;
constexpr double least_lost_seconds = 1;
/// The accepted chance, per job, that slow files met on one target by accident.
constexpr double false_alarm_rate = 0.03;

struct Sample {
    std::uint32_t file;
    std::size_t family;
    double seconds;
    /// What the file would have taken at its peers' median rate.
    double expected_seconds;
    bool explained = false;

    [[nodiscard]] bool is_slow() const {
        return seconds >= slow_factor * expected_seconds && seconds - expected_seconds >= least_lost_seconds;
    }
};

double transfer_seconds(const FileUse& file) {
    return file.amounts[Amount::seconds] - file.amounts[Amount::metadata_seconds];
}

/// Peers are files of one family with about the same size, request size and direction.
void add_samples(const Activity& activity, const Family& family, std::size_t family_index,
                 std::vector<Sample>& samples) {
    std::map<std::array<int, 3>, FileList> peer_groups;
    for (const std::uint32_t index : family.files) {
        const Amounts& amounts = activity.files[index].amounts;
        if (activity.files[index].layout != nullptr && amounts[Amount::bytes] >= least_file_bytes &&
            transfer_seconds(activity.files[index]) > 0) {
            peer_groups[{std::ilogb(amounts[Amount::bytes]) / 3,
                         std::ilogb(amounts[Amount::bytes] / std::max(1.0, amounts[Amount::requests])) / 3,
                         static_cast<int>(std::lround(2 * amounts[Amount::bytes_written] / amounts[Amount::bytes]))}]
                .push_back(index);
        }
    }
    for (const auto& [kind, peers] : peer_groups) {
        if (peers.size() < least_peers) {
            continue;
        }
        std::vector<double> paces;
        for (const std::uint32_t index : peers) {
            paces.push_back(transfer_seconds(activity.files[index]) / activity.files[index].amounts[Amount::bytes]);
        }
        const double usual_pace = median(std::move(paces)).value_or(0);
        for (const std::uint32_t index : peers) {
            const FileUse& file = activity.files[index];
            samples.push_back({index, family_index, transfer_seconds(file), usual_pace * file.amounts[Amount::bytes]});
        }
    }
}

double log_choose(double n, double k) {
    int sign = 0;
    return ::lgamma_r(n + 1, &sign) - ::lgamma_r(k + 1, &sign) - ::lgamma_r(n - k + 1, &sign);
}

/// The chance that `drawn` files out of `all`, of which `slow` are slow, include at least `hits` slow ones.
double chance_of(std::size_t hits, std::size_t drawn, std::size_t slow, std::size_t all) {
    double chance = 0;
    for (std::size_t count = hits; count <= std::min(drawn, slow); ++count) {
        chance += std::exp(log_choose(static_cast<double>(slow), static_cast<double>(count)) +
                           log_choose(static_cast<double>(all - slow), static_cast<double>(drawn - count)) -
                           log_choose(static_cast<double>(all), static_cast<double>(drawn)));
    }
    return chance;
}

class TargetSearch {
public:
    TargetSearch(JobView& job, std::vector<Sample> samples) : job_(job), samples_(std::move(samples)) {
        for (Sample& sample : samples_) {
            const FileUse& file = job.activity().files[sample.file];
            for (const std::int64_t target : targets_in_use(*file.layout, file.size)) {
                by_target_[target].push_back(&sample);
            }
        }
    }

    /// Takes the clearest target and sets its files aside, since a striped file's other targets look slow too.
    std::optional<Finding> next() {
        const auto is_open = [](const Sample& sample) { return !sample.explained; };
        const auto all = static_cast<std::size_t>(std::ranges::count_if(samples_, is_open));
        const auto slow = static_cast<std::size_t>(
            std::ranges::count_if(samples_, [&](const Sample& sample) { return is_open(sample) && sample.is_slow(); }));
        double least_chance = false_alarm_rate / static_cast<double>(by_target_.size());
        std::optional<std::int64_t> clearest;
        for (auto& [target, held] : by_target_) {
            std::erase_if(held, [](const Sample* sample) { return sample->explained; });
            const auto hits = static_cast<std::size_t>(std::ranges::count_if(held, &Sample::is_slow));
            if (hits >= 2 && 4 * hits >= 3 * held.size()) {
                if (const double chance = chance_of(hits, held.size(), slow, all); chance < least_chance) {
                    least_chance = chance;
                    clearest = target;
                }
            }
        }
        return clearest ? std::optional(describe(*clearest)) : std::nullopt;
    }

private:
    Finding describe(std::int64_t target) {
        std::map<std::size_t, FileList> by_family;
        std::vector<double> seconds;
        std::vector<double> expected;
        for (Sample* sample : by_target_[target]) {
            sample->explained = true;
            by_family[sample->family].push_back(sample->file);
            seconds.push_back(sample->seconds);
            expected.push_back(sample->expected_seconds);
        }
        std::vector<FileList> groups;
        groups.reserve(by_family.size());
        for (auto& [family, files] : by_family) {
            groups.push_back(std::move(files));
        }
        Finding finding = finding_on(job_, groups);
        finding.id = fmt::format("{}_{}", slow_target_id, target);
        finding.kind = FindingKind::storage;
        finding.title = fmt::format("Storage target (OST) {} is slow", target);
        finding.storage_targets = {target};
        const double taken = mean(seconds).value_or(0);
        const double usual = mean(expected).value_or(0);
        finding.precedence = Precedence::slow_target;
        finding.excess.data = 1 - std::min(1.0, share_of(usual, taken));
        finding.is_bounded = true;
        finding.evidence.push_back(
            {"slowdown",
             fmt::format("its {} took {} each on average; at the median rate of their kind they would take {}",
                         format_count(seconds.size(), "file"), format_seconds(taken), format_seconds(usual)),
             share_of(taken, usual), 1});
        return finding;
    }

    JobView& job_;
    std::vector<Sample> samples_;
    std::map<std::int64_t, std::vector<Sample*>> by_target_;
};

} // namespace

std::vector<Finding> find_slow_targets(JobView& job) {
    std::vector<Sample> samples;
    for (std::size_t index = 0; !job.profile().layouts.empty() && index < job.families().size(); ++index) {
        if (job.families()[index].files.size() >= least_peers) {
            add_samples(job.activity(), job.families()[index], index, samples);
        }
    }
    std::vector<Finding> findings;
    if (std::ranges::any_of(samples, &Sample::is_slow)) {
        TargetSearch search(job, std::move(samples));
        while (auto finding = search.next()) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

} // namespace iosage::detect
