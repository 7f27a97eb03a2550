#include "formats/darshan/plausibility.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace iosage::darshan {
namespace {

constexpr double most_bytes = 0x1p59;
// Of one process, with all its threads.
constexpr double most_bytes_per_second = 1e12;
constexpr double most_calls_per_second = 1e10;
constexpr double most_threads = 10'000;

struct Counters {
    std::vector<std::size_t> bytes, transfers, calls, timers;
};

const Counters& counters_of(Module module) {
    static const auto table = [] {
        std::array<Counters, all_modules.size()> all;
        for (const Module each : all_modules) {
            const auto words = [&](std::string_view names) {
                std::vector<std::size_t> found;
                for (const std::string_view name : split_words(names)) {
                    if (const auto word = info(each).word_of(name)) {
                        found.push_back(*word);
                    }
                }
                return found;
            };
            all[static_cast<std::size_t>(each)] = {
                words("BYTES_READ BYTES_WRITTEN"),
                words("READS WRITES READXS WRITEXS INDEP_READS INDEP_WRITES COLL_READS COLL_WRITES SPLIT_READS "
                      "SPLIT_WRITES NB_READS NB_WRITES"),
                words("OPENS INDEP_OPENS COLL_OPENS STATS SEEKS FSYNCS FDSYNCS SYNCS FLUSHES RENAME_SOURCES"),
                words("F_READ_TIME F_WRITE_TIME F_META_TIME F_SLOWEST_RANK_TIME")};
        }
        return all;
    }();
    return table[static_cast<std::size_t>(module)];
}

/// Whether its processes could have done this in so many `seconds` together, at rates far above any machine's.
/// Negative counters pass: some releases of Darshan write them in records that are otherwise sound.
bool is_possible_record(Record record, const Counters& counters, double seconds) {
    const auto sum = [&](const std::vector<std::size_t>& words) {
        double total = 0;
        for (const std::size_t word : words) {
            total += record.amount(word);
        }
        return total;
    };
    const double bytes = sum(counters.bytes);
    const double transfers = sum(counters.transfers);
    return bytes <= std::min(most_bytes, seconds * most_bytes_per_second) &&
           (transfers == 0 || bytes <= transfers * most_bytes_per_call) &&
           transfers + sum(counters.calls) <= seconds * most_calls_per_second &&
           std::ranges::none_of(counters.timers,
                                [&](std::size_t word) { return record.real(word) > seconds * most_threads; });
}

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

/// Returns whether there were any. `ranks` is the most that a shared record can sum.
bool drop_impossible_records(Profile& profile, Module module, std::int64_t ranks) {
    RecordTable& table = profile.table(module);
    if (table.empty()) {
        return false;
    }
    const auto is_possible = [&](Record record) {
        const double seconds = longest_seconds(profile.job) * (record.is_shared() ? static_cast<double>(ranks) : 1);
        return is_possible_rank(record.rank()) && is_possible_record(record, counters_of(module), seconds);
    };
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

double longest_seconds(const Job& job) {
    constexpr double year = 366 * 86'400.0;
    return job.runtime_seconds ? *job.runtime_seconds + 1 : year;
}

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
