#include "core/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/limits.h"

namespace iosage::inline core {
namespace {

/// A killed MPI job leaves a log per rank, each with the job's size, its true rank and no end time.
bool is_one_rank_of_killed_job(const Profile& part) {
    return part.job.processes > 1 && !part.job.end_time;
}

struct Placement {
    std::int64_t first_rank;
    bool single_process;
    double delay;

    [[nodiscard]] std::int64_t rank(std::int64_t own) const {
        if (own == shared_rank) {
            return single_process ? first_rank : shared_rank;
        }
        return first_rank + own;
    }
};

void append_records(RecordTable& merged, const RecordTable& part, const Placement& placement) {
    const ModuleInfo& layout = info(part.module());
    std::vector<std::size_t> timestamps;
    for (std::size_t word = first_counter_word; word < layout.counters_end(); ++word) {
        if (layout.counter_at(word).ends_with("_TIMESTAMP")) {
            timestamps.push_back(word);
        }
    }
    const std::array extreme_ranks{layout.word_of("FASTEST_RANK"), layout.word_of("SLOWEST_RANK")};
    for (const Record record : part) {
        const std::span<Word> words = merged.append(record);
        words[rank_word] = integer_word(placement.rank(record.rank()));
        for (const std::size_t word : timestamps) {
            if (record.real(word) > 0) {
                words[word] = real_word(record.real(word) + placement.delay);
            }
        }
        for (const auto& word : extreme_ranks) {
            if (word && record.is_shared() && !placement.single_process) {
                words[*word] += integer_word(placement.first_rank);
            }
        }
    }
}

void absorb(Profile& merged, Profile& part, const Placement& placement) {
    for (const Module module : all_modules) {
        append_records(merged.table(module), part.table(module), placement);
    }
    for (StripeLayout& layout : part.layouts) {
        layout.rank = placement.rank(layout.rank);
        merged.layouts.push_back(std::move(layout));
    }
    for (const auto& [key, calls] : part.uncounted) {
        const auto& [module, id, rank] = key;
        merged.uncounted[{module, id, placement.rank(rank)}] = calls;
    }
    part.names.for_each([&](RecordId id, std::string_view name) { merged.names.add(id, name); });
    merged.is_cut_short = merged.is_cut_short || part.is_cut_short;
    merged.present.add(part.present);
    merged.partial.add(part.partial);
    merged.damaged.add(part.damaged);
    merged.ranks_are_comparable = merged.ranks_are_comparable && part.ranks_are_comparable;
    merged.has_durations = merged.has_durations && part.has_durations;
    merged.common_sizes_are_valid = merged.common_sizes_are_valid && part.common_sizes_are_valid;
    if (part.job.runtime_seconds) {
        merged.job.runtime_seconds =
            std::max(merged.job.runtime_seconds.value_or(0), placement.delay + *part.job.runtime_seconds);
    }
    merged.job.end_time = std::max(merged.job.end_time, part.job.end_time);
    for (const std::string& warning : part.warnings) {
        merged.warnings.push_back(fmt::format("{}: {}", part.source, warning));
    }
}

} // namespace

Profile merge_profiles(std::vector<Profile> parts, std::string source) {
    std::ranges::stable_sort(parts, {}, [](const Profile& part) { return part.job.start_time; });
    Profile merged;
    merged.source = std::move(source);
    merged.job = parts.at(0).job;
    merged.format_version = parts[0].format_version;
    merged.job.processes = 0;
    std::set<std::optional<std::int64_t>> job_ids;
    for (Profile& part : parts) {
        if (part.resolution == Resolution::totals) {
            throw Error(ErrorKind::unsupported, part.source, "totals cannot be merged, since they name no files",
                        "merge the logs themselves, or the output of darshan-parser --base");
        }
        if (!merged.job.start_time) {
            merged.job.start_time = part.job.start_time;
        }
        const bool own_ranks = is_one_rank_of_killed_job(part);
        const Placement placement{own_ranks ? 0 : merged.job.processes, part.job.processes == 1,
                                  part.job.start_time.value_or(0) - merged.job.start_time.value_or(0)};
        merged.job.processes = std::max(merged.job.processes, placement.first_rank + part.job.processes);
        if (merged.job.processes > limits::processes) {
            throw Error(ErrorKind::limit, merged.source,
                        fmt::format("more than the limit of {} processes in all", limits::processes),
                        "merge fewer logs");
        }
        if (parts.size() > 1 && part.job.processes > 1 && !own_ranks && merged.ranks_are_comparable) {
            merged.ranks_are_comparable = false;
            merged.warnings.push_back(fmt::format(
                "{} is a whole job of {} processes, not one process, so the balance between ranks is not judged",
                part.source, part.job.processes));
        }
        job_ids.insert(part.job.id);
        absorb(merged, part, placement);
        part = Profile();
    }
    if (job_ids.size() > 1) {
        merged.job.id.reset();
        merged.warnings.push_back(fmt::format("the merged logs have {} different job ids; without a scheduler that is "
                                              "normal, since the id is then the process id",
                                              job_ids.size()));
    }
    return merged;
}

} // namespace iosage::inline core
