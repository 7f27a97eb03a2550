#include "formats/darshan/plausibility.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"

namespace iosage::darshan {
namespace {

bool is_possible_rank(std::int64_t rank) {
    return rank >= shared_rank && rank < limits::processes;
}

void drop_impossible_ranks(Profile& profile, Module module) {
    RecordTable kept(module);
    for (const Record record : profile.table(module)) {
        if (is_possible_rank(record.rank())) {
            kept.append(record);
        }
    }
    const auto dropped = static_cast<double>(profile.table(module).size() - kept.size());
    profile.warnings.push_back(fmt::format("the {} records are damaged: {} with an impossible rank left out",
                                           info(module).name, format_count(dropped, "record")));
    profile.damaged.add(module);
    profile.table(module) = std::move(kept);
}

/// The highest possible rank that a module mentions, after dropping the records of impossible ones.
std::int64_t highest_rank(Profile& profile, Module module, bool look_in_shared_records) {
    std::int64_t highest = 0;
    bool all_possible = true;
    const auto slowest = look_in_shared_records ? info(module).word_of("SLOWEST_RANK") : std::nullopt;
    for (const Record record : profile.table(module)) {
        all_possible = all_possible && is_possible_rank(record.rank());
        const std::int64_t rank = record.is_shared() && slowest ? record.integer(*slowest) : record.rank();
        highest = is_possible_rank(rank) ? std::max(highest, rank) : highest;
    }
    if (!all_possible) {
        drop_impossible_ranks(profile, module);
    }
    return highest;
}

void check_runtime(Profile& profile) {
    Job& job = profile.job;
    const bool is_possible = job.runtime_seconds > 0 && job.runtime_seconds < Record::impossible_seconds;
    if (job.runtime_seconds && !is_possible) {
        job.runtime_seconds.reset();
        profile.warnings.emplace_back("the job does not end after it starts, so its run time is unknown");
    } else if (job.start_time && !job.end_time && !job.runtime_seconds) {
        profile.warnings.emplace_back("the log has no end time, as when a job is killed: its run time is unknown, and "
                                      "its last I/O may be missing");
    }
}

} // namespace

void check_plausibility(Profile& profile, bool process_count_is_known) {
    Job& job = profile.job;
    const bool count_is_possible = process_count_is_known && job.processes >= 1 && job.processes <= limits::processes;
    std::int64_t ranks_seen = 1;
    for (const Module module : all_modules) {
        ranks_seen = std::max(ranks_seen, highest_rank(profile, module, !count_is_possible) + 1);
    }
    std::erase_if(profile.layouts, [](const StripeLayout& layout) { return !is_possible_rank(layout.rank); });
    if (!count_is_possible || ranks_seen > job.processes) {
        if (process_count_is_known) {
            profile.warnings.push_back(fmt::format(
                "the log claims {} processes, but its records show {}, which is used", job.processes, ranks_seen));
        }
        job.processes = ranks_seen;
        profile.ranks_are_comparable = false;
    }
    // Lost records would make their ranks look idle.
    if (profile.damaged.has_any({Module::posix, Module::mpiio, Module::stdio, Module::dfs})) {
        profile.ranks_are_comparable = false;
    }
    check_runtime(profile);
}

} // namespace iosage::darshan
