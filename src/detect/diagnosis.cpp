#include "detect/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "detect/observation.h"

namespace iosage::detect {
namespace {

JobSummary summarise(const JobView& job) {
    const Profile& profile = job.profile();
    JobSummary summary;
    summary.source = profile.source;
    summary.program = profile.job.program();
    summary.command = profile.job.command;
    summary.id = profile.job.id;
    summary.start_time = profile.job.start_time;
    summary.processes = profile.job.processes;
    summary.runtime_seconds = profile.job.runtime_seconds;
    summary.has_durations = profile.has_durations;
    const bool is_damaged = profile.damaged.has_any({Module::posix, Module::mpiio, Module::stdio, Module::dfs});
    if (!is_damaged || !job.activity().files.empty()) {
        summary.io_seconds = profile.has_durations ? std::optional(job.io_seconds()) : std::nullopt;
        summary.bytes_read = job.activity().bytes_read;
        summary.bytes_written = job.activity().bytes_written;
        if (profile.resolution == Resolution::records) {
            const std::vector<FileUse>& files = job.activity().files;
            summary.files =
                std::ranges::count_if(files, [](const FileUse& file) { return file.role != FileRole::console; });
        }
    }
    summary.is_complete = !is_damaged && !profile.is_cut_short &&
                          !profile.partial.has_any({Module::posix, Module::mpiio, Module::stdio, Module::dfs}) &&
                          profile.resolution == Resolution::records;
    return summary;
}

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

/// What a reader should know before trusting this job's diagnosis.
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
    if (const auto run = profile.job.runtime_seconds; run && job.io_seconds() > *run) {
        caveats.push_back(
            fmt::format("the I/O time ({}) exceeds the run time ({}): the times of threads, or of different "
                        "ranks in different shared files, add up, so costs are overstated",
                        format_seconds(job.io_seconds()), format_seconds(*run)));
    }
    return caveats;
}

void weigh(const JobView& job, Finding& finding) {
    const auto run = job.profile().job.runtime_seconds;
    if (!finding.unseen_cost.empty() || !run || !job.profile().has_durations) {
        return;
    }
    if (finding.seconds < *run) {
        finding.max_speedup = *run / (*run - finding.seconds);
    }
    finding.worth_changing = finding.seconds >= negligible_share_of_run * *run;
}

bool overlap(const FileList& a, const FileList& b) {
    return std::ranges::any_of(a, [&](std::uint32_t file) { return std::ranges::binary_search(b, file); });
}

/// Bandwidth lost to a single stripe has a storage finding, which says more than the pattern's would.
bool is_only_one_stripe(const Card& card, const Finding& finding) {
    const Amounts& amounts = finding.behaviour.amounts;
    return card.ranking_amount == Amount::wasted_bytes &&
           amounts[Amount::synced_bytes] + amounts[Amount::repeated_bytes] < amounts[Amount::one_stripe_bytes] / 4;
}

void order_and_relate(std::vector<Finding>& findings, bool has_durations) {
    // Among equal costs, a measured cause goes before the patterns that it may explain. A home folder explains none.
    const auto rank = [&](const Finding& finding) {
        const Amounts& amounts = finding.behaviour.amounts;
        const double calls = amounts[Amount::requests] + amounts[Amount::metadata_calls];
        return std::tuple(finding.worth_changing, has_durations ? finding.seconds : calls,
                          finding.kind == FindingKind::storage && finding.id != home_folder_id);
    };
    std::ranges::stable_sort(findings, std::greater(), rank);
    for (Finding& finding : findings) {
        for (const Finding& other : findings) {
            if (&other != &finding && overlap(finding.members, other.members)) {
                finding.related.push_back(other.id);
            }
        }
    }
}

} // namespace

const Finding* Diagnosis::find(std::string_view id) const {
    const auto found = std::ranges::find(findings, id, &Finding::id);
    return found == findings.end() ? nullptr : &*found;
}

Diagnosis diagnose(JobView& job, const Detector& detector, const std::vector<Card>& cards, double threshold) {
    Diagnosis diagnosis{summarise(job), detector.name(), threshold, {}, find_slow_targets(job), find_caveats(job)};
    if (auto finding = find_one_stripe_files(job)) {
        diagnosis.findings.push_back(std::move(*finding));
    }
    const Observation observation = job.observe(detector.judges_totals());
    diagnosis.patterns.reserve(cards.size());
    for (const Card& card : cards) {
        PatternVerdict verdict{card.name, detector.probability(card.name, observation), false};
        verdict.detected = verdict.probability > threshold;
        // Where records were lost, finding nothing in the rest is no verdict.
        if (!verdict.detected && job.profile().damaged.has_any({Module::posix, Module::dfs})) {
            verdict.probability.reset();
        }
        if (verdict.detected) {
            Finding finding = explain_pattern(job, observation, detector, card, threshold);
            finding.probability = verdict.probability;
            if (!is_only_one_stripe(card, finding)) {
                diagnosis.findings.push_back(std::move(finding));
            }
        }
        diagnosis.patterns.push_back(std::move(verdict));
    }
    std::ranges::move(find_misplaced_files(job), std::back_inserter(diagnosis.findings));
    for (Finding& finding : diagnosis.findings) {
        weigh(job, finding);
        finding.worth_changing = finding.worth_changing && finding.by_design.empty();
    }
    diagnosis.references = find_references(job);
    order_and_relate(diagnosis.findings, diagnosis.job.has_durations);
    return diagnosis;
}

} // namespace iosage::detect
