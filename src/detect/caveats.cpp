#include "detect/caveats.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"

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
    if (profile.job.processes > 1 &&
        std::none_of(known.begin(), known.end(), [](auto seconds) { return seconds.has_value(); })) {
        caveats.emplace_back("without darshan-parser's --perf figures the I/O time is the mean over ranks, which the "
                             "slowest rank exceeds");
    }
}

} // namespace

bool io_time_exceeds_run(const JobView& job) {
    const auto run = job.profile().job.runtime_seconds;
    return run && job.io_seconds() > *run;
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
    if (io_time_exceeds_run(job)) {
        caveats.push_back(
            fmt::format("the I/O time ({}) exceeds the run time ({}): the times of threads, or of different "
                        "ranks in different shared files, add up, so costs are overstated",
                        format_seconds(job.io_seconds()), format_seconds(profile.job.runtime_seconds.value_or(0))));
    }
    return caveats;
}

} // namespace iosage::detect
