#include "detect/finding.h"

#include <algorithm>

#include "base/text.h"
#include "detect/file_amounts.h"

namespace iosage::detect {
namespace {

/// Below this, timers show the machine's noise, and no cause.
constexpr double least_measured_seconds = 0.1;

FilePlace place_of(const JobView& job, const FileList& files) {
    if (files.empty()) {
        return {};
    }
    const auto bytes_of = [&](std::uint32_t file) { return job.activity().files[file].amounts[Amount::bytes]; };
    const FileUse& largest = job.activity().files[*std::ranges::max_element(files, {}, bytes_of)];
    const FileSystem system = job.file_system_of(largest);
    FilePlace place{std::string(system.path), system.kind};
    if (const std::size_t stripes = largest.layout == nullptr ? 0 : stripes_in_use(*largest.layout, largest.size);
        stripes > 0) {
        place.stripe_count = static_cast<std::int64_t>(stripes);
        place.stripe_size = largest.layout->components[0].stripe_size;
    }
    return place;
}

} // namespace

bool is_little(const JobView& job, double seconds) {
    return seconds < std::max(little_seconds, little_share_of_run * job.profile().job.runtime_seconds.value_or(0));
}

std::string Finding::evidence_text() const {
    std::vector<std::string> texts(evidence.size());
    std::ranges::transform(evidence, texts.begin(), &Evidence::text);
    return join(texts, "; ");
}

Finding finding_on(JobView& job, const std::vector<FileList>& groups) {
    Finding finding;
    for (const FileList& group : groups) {
        if (finding.files.size() < most_named_families) {
            finding.files.push_back({display_name(job.activity(), group), 0, 0});
        } else if (finding.files.size() == most_named_families) {
            finding.files.push_back({"(other files)", 0, 0});
        }
        finding.files.back().count += group.size();
        for (const std::uint32_t file : group) {
            finding.files.back().bytes += job.activity().files[file].amounts[Amount::bytes];
        }
        finding.members.insert(finding.members.end(), group.begin(), group.end());
    }
    if (!std::ranges::is_sorted(finding.members)) {
        std::ranges::sort(finding.members);
    }
    finding.behaviour = job.measure(finding.members);
    finding.seconds = std::min(finding.behaviour.slowest_seconds, job.io_seconds());
    finding.place = place_of(job, finding.members);
    return finding;
}

Finding finding_on_costliest(JobView& job, std::vector<std::pair<double, FileList>> found) {
    std::ranges::stable_sort(found, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<FileList> groups;
    std::ranges::transform(found, std::back_inserter(groups), [](auto& entry) { return std::move(entry.second); });
    return finding_on(job, groups);
}

std::optional<Finding> measured_finding(JobView& job, std::string_view id, bool (*could_show)(const FileUse&),
                                        const std::function<bool(const FileList&, const Behaviour&)>& show) {
    const double least = std::max(
        least_measured_seconds, negligible_share_of_run * job.profile().job.runtime_seconds.value_or(job.io_seconds()));
    if (job.io_seconds() < least || job.profile().resolution == Resolution::totals) {
        return std::nullopt;
    }
    std::vector<std::pair<double, FileList>> found;
    for (const Family& family : job.families()) {
        // Many families may each hold a part of the cost.
        if (family.role != FileRole::data || family.amounts[Amount::top_layer_seconds] < least / most_named_families) {
            continue;
        }
        FileList files;
        std::ranges::copy_if(family.files, std::back_inserter(files),
                             [&](std::uint32_t file) { return could_show(job.activity().files[file]); });
        if (const Behaviour behaviour = files.empty() ? Behaviour() : job.measure(files);
            !files.empty() && show(files, behaviour)) {
            found.emplace_back(behaviour.slowest_seconds, std::move(files));
        }
    }
    if (found.empty()) {
        return std::nullopt;
    }
    Finding finding = finding_on_costliest(job, std::move(found));
    finding.id = id;
    finding.kind = FindingKind::measured;
    return finding.seconds >= least ? std::optional(std::move(finding)) : std::nullopt;
}

} // namespace iosage::detect
