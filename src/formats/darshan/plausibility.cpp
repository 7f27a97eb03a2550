#include "formats/darshan/plausibility.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "formats/darshan/possible_records.h"

namespace iosage::darshan {
namespace {

bool is_possible_rank(std::int64_t rank) {
    return rank >= shared_rank && rank < limits::processes;
}

/// The highest possible rank that any record mentions.
std::int64_t highest_rank(const Profile& profile, bool look_in_shared_records) {
    std::int64_t highest = 0;
    for (const Module module : all_modules) {
        const auto slowest = look_in_shared_records ? info(module).word_of("SLOWEST_RANK") : std::nullopt;
        for (const Record record : profile.table(module)) {
            const std::int64_t rank = record.is_shared() && slowest ? record.integer(*slowest) : record.rank();
            highest = is_possible_rank(rank) ? std::max(highest, rank) : highest;
        }
    }
    return highest;
}

/// Returns whether there were any.
bool drop_impossible_records(Profile& profile, Module module, std::int64_t ranks) {
    RecordTable& table = profile.table(module);
    if (table.empty()) {
        return false;
    }
    const PossibleRecords possible(module, profile.job, ranks);
    const auto is_possible = [&](Record record) { return is_possible_rank(record.rank()) && possible.has(record); };
    std::size_t impossible = 0;
    for (const Record record : table) {
        impossible += is_possible(record) ? 0U : 1U;
    }
    if (impossible == 0) {
        return false;
    }
    // Records that are read in the wrong layout may look possible by chance, but then their ids are no file's.
    RecordTable kept(module);
    for (const Record record : table) {
        if (is_possible(record) && (profile.names.size() == 0 || profile.names.find(record.id()))) {
            kept.append(record);
        }
    }
    // A few impossible records are only dropped. A lower bound would refuse whole logs over them.
    constexpr std::size_t too_many_for_chance = 10;
    const std::size_t dropped = table.size() - kept.size();
    const bool is_garbled = dropped >= too_many_for_chance && dropped > kept.size();
    profile.warnings.push_back(
        fmt::format("the {} records are damaged: {} of {} {} an impossible rank, count or time, so {} left out",
                    info(module).name, format_count(dropped), format_count(table.size()), dropped == 1 ? "has" : "have",
                    is_garbled ? "all are" : (dropped == 1 ? "it is" : "they are")));
    profile.damaged.add(module);
    table = is_garbled ? RecordTable(module) : std::move(kept);
    return true;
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
    check_runtime(profile);
    std::int64_t ranks_seen = highest_rank(profile, !count_is_possible) + 1;
    const std::int64_t most_ranks = count_is_possible ? std::max(job.processes, ranks_seen) : limits::processes;
    for (const Module module : all_modules) {
        if (drop_impossible_records(profile, module, most_ranks)) {
            ranks_seen = highest_rank(profile, !count_is_possible) + 1;
        }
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
}

} // namespace iosage::darshan
