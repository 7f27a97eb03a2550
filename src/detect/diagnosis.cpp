#include "detect/diagnosis.h"

#include <algorithm>

#include "core/command_name.h"
#include "detect/budget/excess.h"
#include "detect/caveats.h"

namespace iosage::detect {
namespace {

JobSummary summarise(const JobView& job) {
    const Profile& profile = job.profile();
    JobSummary summary;
    summary.source = profile.source;
    summary.program = name_job(profile.job.command);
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
    for (Finding& finding : findings) {
        if (!finding.by_design.empty()) {
            finding.saving_seconds = 0;
            finding.speedup.reset();
        }
        const auto cause = std::ranges::find(findings, finding.symptom_of, &Finding::id);
        // The same change removes both.
        if (cause != findings.end() && cause->saving_seconds < finding.saving_seconds) {
            finding.saving_seconds = cause->saving_seconds;
            finding.speedup = finding.speedup ? cause->speedup : std::nullopt;
        }
    }
    const auto rank = [&](const Finding& finding) {
        const Amounts& amounts = finding.behaviour.amounts;
        const double calls = amounts[Amount::requests] + amounts[Amount::metadata_calls];
        return std::tuple(finding.worth_changing, has_durations ? finding.saving_seconds : calls,
                          finding.symptom_of.empty());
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

Verdict verdict_on(const JobView& job, const Diagnosis& diagnosis, bool has_blind_spots) {
    if (!diagnosis.findings.empty() && diagnosis.findings[0].worth_changing) {
        return Verdict::change;
    }
    const JobSummary& summary = diagnosis.job;
    // Darshan leaves out whole folders, and calls that it does not wrap.
    const bool shows_nothing = job.activity().files.empty() && !job.profile().events;
    if (!summary.is_complete || !summary.has_durations || has_blind_spots || shows_nothing) {
        return Verdict::incomplete;
    }
    const TimeBudget& budget = diagnosis.budget;
    const double transfer = budget.seconds_of(budget_cause::transfer);
    // Time between the calls that is worth a change has its finding.
    const double in_calls = std::min(job.io_seconds(), job.whole().call_seconds);
    if (is_little(job, in_calls - transfer)) {
        return Verdict::healthy;
    }
    const bool is_near = budget.reference && in_calls <= near_factor * transfer;
    return is_near ? Verdict::healthy : Verdict::unexplained;
}

void add_patterns(JobView& job, const Detector& detector, const std::vector<Card>& cards, Diagnosis& diagnosis) {
    const Observation observation = job.observe(detector.judges_totals());
    diagnosis.patterns.reserve(cards.size());
    for (const Card& card : cards) {
        PatternVerdict verdict{card.name, detector.probability(card.name, observation), false};
        verdict.detected = verdict.probability > diagnosis.threshold;
        // Where records were lost, finding nothing in the rest is no verdict.
        if (!verdict.detected && job.profile().damaged.has_any({Module::posix, Module::dfs})) {
            verdict.probability.reset();
        }
        if (verdict.detected) {
            Finding finding = explain_pattern(job, observation, detector, card, diagnosis.threshold);
            finding.probability = verdict.probability;
            if (!is_only_one_stripe(card, finding)) {
                diagnosis.findings.push_back(std::move(finding));
            }
        }
        diagnosis.patterns.push_back(std::move(verdict));
    }
}

/// Ranks whose files lie on a slow target are no stragglers, a file that only stragglers slow is not contended, and a
/// timer alone makes no finding that saves nothing.
bool is_idle_measurement(const Finding& finding) {
    return finding.kind == FindingKind::measured &&
           ((!finding.worth_changing && finding.by_design.empty()) ||
            (finding.id == stragglers_id && !finding.symptom_of.empty()) ||
            (finding.id == contention_id && finding.symptom_of == stragglers_id));
}

} // namespace

const Finding* Diagnosis::find(std::string_view id) const {
    const auto found = std::ranges::find(findings, id, &Finding::id);
    return found == findings.end() ? nullptr : &*found;
}

Diagnosis diagnose(JobView& job, const Detector& detector, const std::vector<Card>& cards, double threshold,
                   const DesignMarker& mark_by_design) {
    Diagnosis diagnosis{summarise(job), detector.name(), threshold, {}, find_slow_targets(job), find_caveats(job)};
    std::vector<Finding>& findings = diagnosis.findings;
    for (const auto find :
         {find_one_stripe_files, find_stragglers, find_rewrites, find_contention, find_collective_overhead,
          find_library_overhead, find_mapped_files, find_intermediate_files}) {
        if (auto finding = find(job)) {
            findings.push_back(std::move(*finding));
        }
    }
    add_patterns(job, detector, cards, diagnosis);
    std::ranges::move(find_misplaced_files(job), std::back_inserter(findings));
    for (Finding& finding : findings) {
        add_waiting(job, finding);
        forecast_gain(job, finding);
        if (finding.worth_changing) {
            add_data_set(job, finding);
            const Library* library = finding.library.empty() ? main_library(job, finding.members) : nullptr;
            finding.library = library == nullptr ? finding.library : library->name;
        }
    }
    std::erase_if(findings, is_idle_measurement);
    if (mark_by_design && std::ranges::any_of(findings, &Finding::worth_changing)) {
        mark_by_design(findings);
    }
    diagnosis.budget = draw_up_budget(job, findings);
    std::erase_if(findings, is_idle_measurement);
    // Commands that follow each other do not share a file, as ranks do.
    std::erase_if(findings, [](const Finding& finding) {
        return finding.symptom_of == intermediate_id && finding.precedence == Precedence::sharing;
    });
    order_and_relate(findings, diagnosis.job.has_durations);
    diagnosis.projection = job.profile().projection;
    diagnosis.rest_of_run = rest_of_run(job);
    diagnosis.commands = command_times(job);
    if (diagnosis.commands.size() > 1 && !diagnosis.commands[0].place.file.empty()) {
        diagnosis.job.program = base_name(diagnosis.commands[0].place.file);
    }
    diagnosis.references = find_references(job);
    const std::vector<std::string> blind_spots = find_blind_spots(job);
    diagnosis.warnings.insert(diagnosis.warnings.end(), blind_spots.begin(), blind_spots.end());
    diagnosis.verdict = verdict_on(job, diagnosis, !blind_spots.empty());
    return diagnosis;
}

} // namespace iosage::detect
