#include "detect/caveats.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "detect/finding.h"

namespace iosage::detect {
namespace {

void note_missing_records(const JobView& job, std::vector<std::string>& caveats) {
    const Profile& profile = job.profile();
    std::vector<std::string> partial;
    for (const Module module : work_modules) {
        if (profile.partial.has(module)) {
            partial.emplace_back(info(module).name);
        }
    }
    if (!partial.empty()) {
        caveats.push_back(
            fmt::format("partial log: Darshan ran out of room for {} records, so later files are missing and "
                        "all figures are lower bounds; raise MAX_RECORDS and MODMEM in its configuration",
                        join(partial, " and ")));
    }
    if (job.activity().files.empty()) {
        if (profile.events) {
            caveats.emplace_back("the trace holds no POSIX, STDIO or MPI-IO calls");
        } else if (profile.damaged.empty()) {
            caveats.emplace_back("the log holds no file records: the job did no I/O that Darshan sees, or only in "
                                 "folders that it excludes, such as /usr, /var and /dev");
        }
    } else if (!profile.events && !profile.present.has_any({Module::posix, Module::dfs, Module::daos})) {
        caveats.emplace_back("the log has no POSIX records: the job made no such calls, or Darshan did not see them; "
                             "only what the other modules show is judged");
    } else if (job.activity().bytes_above_storage_only > 0) {
        caveats.push_back(
            fmt::format("another {} moved through MPI-IO in files that have no POSIX record, and are not in "
                        "the byte totals",
                        format_bytes(job.activity().bytes_above_storage_only)));
    }
}

void note_totals(const Profile& profile, std::vector<std::string>& caveats) {
    caveats.emplace_back("these are job totals, which hide files, ranks and sharing; for a full diagnosis give the log "
                         "itself, or the output of darshan-parser --base");
    const auto& known = profile.slowest_rank_seconds;
    if (profile.job.processes > 1 && std::ranges::none_of(known, [](auto seconds) { return seconds.has_value(); })) {
        caveats.emplace_back("without darshan-parser's --perf figures the I/O time is the mean over ranks, which the "
                             "slowest rank exceeds");
    }
}

/// PyTorch reads samples in forked workers, which mostly end without writing their records.
bool lacks_workers(const JobView& job) {
    const Profile& profile = job.profile();
    if (profile.events || profile.job.processes > 1 || profile.resolution == Resolution::totals ||
        !profile.job.program().starts_with("python")) {
        return false;
    }
    constexpr double fewest_samples = 20;
    bool uses_torch = false;
    Amounts inputs;
    for (const Family& family : job.families()) {
        const auto is_of_torch = [&](std::uint32_t file) {
            const std::string_view name = job.activity().files[file].name;
            return contains(name, "/torch/") || is_among(name.substr(name.rfind('.') + 1), "pt pth ckpt");
        };
        const bool is_model = (family.amounts[Amount::files] < fewest_samples || family.role != FileRole::data) &&
                              std::ranges::any_of(family.files, is_of_torch);
        uses_torch = uses_torch || is_model;
        if (!is_model && family.role == FileRole::data && family.amounts[Amount::bytes_written] == 0) {
            inputs += family.amounts;
        }
    }
    return uses_torch && inputs[Amount::data_files] < fewest_samples && inputs[Amount::bytes] < MiB;
}

} // namespace

std::vector<std::string> find_blind_spots(const JobView& job) {
    const Profile& profile = job.profile();
    std::vector<std::string> reasons;
    if (profile.job.exit_status.value_or(0) != 0) {
        reasons.push_back(fmt::format("the command failed with status {}, so it may not have reached its I/O",
                                      profile.job.exit_status.value_or(0)));
    }
    if (lacks_workers(job)) {
        reasons.emplace_back(
            "this PyTorch job reads no samples in its log: worker processes may have left no records, or logs "
            "of their own, which --merge joins; iosage run sees them");
    }
    if (profile.sampled_run != nullptr && profile.sampled_run->lacks_python &&
        !is_little(job, profile.job.runtime_seconds.value_or(0))) {
        reasons.emplace_back("Python may have lost its time inside I/O libraries, which could not be sampled");
    }
    double without_stacks = 0;
    for (const auto& [rank, other] : job.sampled().others) {
        without_stacks = std::max(without_stacks, other.computing);
    }
    const auto has_stack = [](const RunSample& sample) { return sample.state.machine_stack != 0; };
    if (!job.is_sampled() && !is_little(job, without_stacks) && std::ranges::none_of(profile.samples, has_stack)) {
        reasons.emplace_back("what looks like computing may be time inside I/O libraries, which could not be sampled");
    }
    // Smaller ones are mostly tables that a library looks into.
    double mapped = 0;
    for (const auto& [file, bytes] : profile.mapped_bytes) {
        mapped += bytes;
    }
    if (constexpr double notable_bytes = 16 * MiB; mapped >= notable_bytes && !job.is_sampled()) {
        reasons.push_back(
            fmt::format("the job maps {} of data files into memory, and what it reads and writes there is not seen",
                        format_bytes(mapped)));
    }
    return reasons;
}

std::vector<std::string> find_caveats(const JobView& job) {
    const Profile& profile = job.profile();
    std::vector<std::string> caveats = profile.warnings;
    note_missing_records(job, caveats);
    if (profile.resolution == Resolution::totals) {
        note_totals(profile, caveats);
    }
    if (!profile.has_durations) {
        caveats.emplace_back("the trace does not time its calls, so the I/O time, what a pattern costs and what a "
                             "change would gain are unknown; iosage run records them");
    }
    if (job.activity().invalid_records > 0) {
        caveats.push_back(
            fmt::format("negative or impossible counters in {} are counted as zero, so figures may be too low",
                        format_count(job.activity().invalid_records, "record")));
    }
    if (const auto run = profile.job.runtime_seconds; run && job.whole().call_seconds > 1.05 * *run) {
        caveats.push_back(
            fmt::format("the calls of one process take {} in all, which exceeds the run time: its threads overlap, "
                        "so the times are scaled down to the run, and gains may be overstated",
                        format_seconds(job.whole().call_seconds)));
    }
    return caveats;
}

} // namespace iosage::detect
