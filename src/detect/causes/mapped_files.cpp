#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/reference.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

double mapped_bytes_of(const JobView& job, std::uint32_t file) {
    const auto found = job.profile().mapped_bytes.find(job.activity().files[file].id);
    return found == job.profile().mapped_bytes.end() ? 0 : found->second;
}

} // namespace

std::optional<Finding> find_mapped_files(JobView& job) {
    std::vector<std::pair<double, FileList>> found;
    for (const Family& family : job.profile().mapped_bytes.empty() ? std::span<const Family>() : job.families()) {
        FileList files;
        std::ranges::copy_if(family.files, std::back_inserter(files), [&](std::uint32_t file) {
            return mapped_bytes_of(job, file) > job.activity().files[file].amounts[Amount::bytes];
        });
        if (!files.empty() && family.amounts[Amount::top_layer_seconds] >= little_seconds / most_named_families) {
            found.emplace_back(family.amounts[Amount::top_layer_seconds], std::move(files));
        }
    }
    if (found.empty()) {
        return std::nullopt;
    }
    Finding finding = finding_on_costliest(job, std::move(found));
    for (NamedFiles& files : finding.files) {
        files.is_mapped = true;
    }
    Behaviour once = finding.behaviour;
    std::set<RecordId> ids;
    for (const std::uint32_t file : finding.members) {
        once.amounts[Amount::bytes] += mapped_bytes_of(job, file);
        ids.insert(job.activity().files[file].id);
    }
    double syncs = 0;
    for (const Record record : job.profile().table(Module::posix)) {
        syncs += ids.contains(record.id()) ? record.amount(posix::FSYNCS) : 0;
    }
    const TimeParts& time = finding.behaviour.time;
    const double taken = time.faults + time.data;
    const double needed = reference_for(job, finding.members, once, std::max(1.0, once.active_ranks)).reference_seconds;
    if (taken < near_factor * needed || is_little(job, taken - needed)) {
        return std::nullopt;
    }
    // Each sync makes the next write to a page fault again.
    const bool is_synced = syncs > 2 * static_cast<double>(ids.size()) && time.data >= taken / 5;
    finding.id = mapped_id;
    finding.kind = FindingKind::measured;
    finding.title = is_synced ? "A mapped file is synced again and again" : "A mapped file is faulted in page by page";
    finding.library_cause = is_synced ? LibraryCause::syncs : LibraryCause::faults;
    finding.precedence = Precedence::library;
    finding.excess.faults = finding.excess.data = 1 - needed / taken;
    // Mapping it once also spares the opens.
    finding.excess.metadata = finding.excess.library = is_synced ? 0 : 1;
    if (syncs > 0) {
        finding.evidence.push_back(
            {"syncs",
             fmt::format("{} take{} {}", format_count(syncs, "sync"), syncs == 1 ? "s" : "", format_seconds(time.data)),
             syncs, 0});
    }
    if (time.faults > 0) {
        finding.evidence.push_back(
            {"fault_seconds", "page faults take " + format_seconds(time.faults), time.faults, 0});
    }
    finding.evidence.push_back({"mapped_bytes",
                                fmt::format("{} are mapped, which one pass at the reference moves in {}",
                                            format_bytes(once.amounts[Amount::bytes]), format_seconds(needed)),
                                once.amounts[Amount::bytes], 0});
    return finding;
}

} // namespace iosage::detect
