#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/units.h"
#include "detect/budget/excess.h"
#include "detect/file_amounts.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

Evidence layout_evidence(const FileUse& largest, std::size_t file_count, std::int64_t target) {
    const std::string subject = file_count == 1 ? "the file" : "the largest file";
    return {"stripe_count",
            fmt::format("{} has a single stripe: all its {} lie on storage target {}{}", subject,
                        format_bytes(largest.size), largest.layout->system == StorageKind::lustre ? "(OST) " : "",
                        target),
            1};
}

} // namespace

std::optional<Finding> find_one_stripe_files(JobView& job) {
    const Activity& activity = job.activity();
    const auto bytes_of = [&](std::uint32_t file) { return activity.files[file].amounts[Amount::one_stripe_bytes]; };
    std::vector<const Family*> families;
    for (const Family& family : job.families()) {
        if (family.amounts[Amount::one_stripe_bytes] > 0) {
            families.push_back(&family);
        }
    }
    if (families.empty()) {
        return std::nullopt;
    }
    std::ranges::stable_sort(families, std::greater(),
                             [](const Family* family) { return family->amounts[Amount::one_stripe_bytes]; });
    std::vector<FileList> groups;
    for (const Family* family : families) {
        std::erase_if(groups.emplace_back(family->files), [&](std::uint32_t file) { return bytes_of(file) == 0; });
    }

    Finding finding = finding_on(job, groups);
    finding.id = one_stripe_id;
    finding.kind = FindingKind::storage;
    finding.pattern = "throughput_utilization";
    finding.title = finding.members.size() == 1 ? "A large shared file has a single stripe"
                                                : "Large shared files have a single stripe";
    finding.precedence = Precedence::one_stripe;
    // More targets take the data faster than one, whatever the reference says.
    finding.excess = shares_of_transfers(std::max(0.5, share_beyond_reference(job, finding)));
    std::set<std::int64_t> targets;
    FileList funnelled;
    for (const std::uint32_t member : finding.members) {
        const FileUse& file = activity.files[member];
        targets.insert(targets_in_use(*file.layout, file.size).at(0));
        if (file.is_funnelled) {
            funnelled.push_back(member);
        }
    }
    finding.storage_targets.assign(targets.begin(), targets.end());
    const FileUse& largest = activity.files[*std::ranges::max_element(finding.members, {}, bytes_of)];
    finding.evidence.push_back(
        layout_evidence(largest, finding.members.size(), targets_in_use(*largest.layout, largest.size).at(0)));
    if (!funnelled.empty()) {
        const Behaviour funnel = job.measure(funnelled);
        finding.evidence.push_back(
            {"funnelled_bytes",
             fmt::format("MPI-IO uses one rank per stripe, so it funnelled {} of {} through rank {}",
                         format_share(funnel.busiest_rank_share), format_bytes(funnel.amounts[Amount::bytes]),
                         funnel.busiest_rank),
             funnel.amounts[Amount::bytes]});
    }
    return finding;
}

} // namespace iosage::detect
