#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/units.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

/// Through a pipe, text must still be made and parsed, though the two commands then work side by side.
constexpr double spared_share = 0.8;

bool is_passed_on(const JobView& job, const FileUse& file) {
    const double written = file.amounts[Amount::bytes_written];
    const double read = file.amounts[Amount::bytes] - written;
    return file.role == FileRole::data && written > 0 && read >= written / 2 && read <= 2 * written &&
           std::ranges::binary_search(job.profile().removed, file.id);
}

} // namespace

std::optional<Finding> find_intermediate_files(JobView& job) {
    std::vector<std::pair<double, FileList>> found;
    for (const Family& family : job.sampled().charges.empty() ? std::span<const Family>() : job.families()) {
        FileList files;
        std::ranges::copy_if(family.files, std::back_inserter(files),
                             [&](std::uint32_t file) { return is_passed_on(job, job.activity().files[file]); });
        std::set<std::uint32_t> commands;
        for (const std::uint32_t file : files) {
            for (const Charge& charge : job.sampled().of(file)) {
                commands.insert(charge.sample->command);
            }
        }
        // What one program writes for itself seldom fits its memory.
        commands.erase(RunSample::no_command);
        if (commands.size() > 1) {
            found.emplace_back(family.amounts[Amount::top_layer_seconds], std::move(files));
        }
    }
    if (found.empty()) {
        return std::nullopt;
    }
    Finding finding = finding_on_costliest(job, std::move(found));
    const Behaviour& behaviour = finding.behaviour;
    finding.id = intermediate_id;
    finding.kind = FindingKind::measured;
    finding.title = "Files are written, read once and thrown away";
    finding.precedence = Precedence::intermediate;
    finding.excess = {1, 1, 1, 1, 1};
    finding.efficacy = spared_share;
    finding.evidence.push_back({"bytes_written",
                                fmt::format("{} pass from one command to the next through {}, which the job removes",
                                            format_bytes(behaviour.amounts[Amount::bytes_written]),
                                            format_count(finding.members.size(), "file")),
                                behaviour.amounts[Amount::bytes_written], 0});
    if (const double compressing = job.sampled().seconds_in(
            finding.members, [](const Charge& charge) { return charge.work == Work::compression; });
        compressing >= finding.seconds / 10) {
        finding.evidence.push_back({"compression_seconds",
                                    "compressing and decompressing them takes " + format_seconds(compressing),
                                    compressing, 0});
    }
    return is_little(job, finding.seconds * spared_share) ? std::nullopt : std::optional(std::move(finding));
}

} // namespace iosage::detect
