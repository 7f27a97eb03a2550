#include "detect/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "detect/caveats.h"
#include "detect/one_stripe.h"
#include "detect/pattern_findings.h"
#include "detect/slow_targets.h"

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
            summary.files = std::count_if(files.begin(), files.end(),
                                          [](const FileUse& file) { return file.role != FileRole::console; });
        }
    }
    summary.is_complete = !is_damaged && !profile.is_cut_short &&
                          !profile.partial.has_any({Module::posix, Module::mpiio, Module::stdio, Module::dfs}) &&
                          profile.resolution == Resolution::records;
    return summary;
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
    return std::any_of(a.begin(), a.end(),
                       [&](std::uint32_t file) { return std::binary_search(b.begin(), b.end(), file); });
}

/// Bandwidth lost to a single stripe has a storage finding, which says more than the pattern's would.
bool is_only_one_stripe(const Card& card, const Finding& finding) {
    const Amounts& amounts = finding.behaviour.amounts;
    return card.blamed_amount == Amount::wasted_bytes &&
           amounts[Amount::synced_bytes] + amounts[Amount::repeated_bytes] < amounts[Amount::one_stripe_bytes] / 4;
}

void order_and_relate(std::vector<Finding>& findings, bool has_durations) {
    // Among equal costs, a measured cause goes before the patterns that it may explain.
    const auto rank = [&](const Finding& finding) {
        const Amounts& amounts = finding.behaviour.amounts;
        const double calls = amounts[Amount::requests] + amounts[Amount::metadata_calls];
        return std::tuple(finding.worth_changing, has_durations ? finding.seconds : calls,
                          finding.kind == FindingKind::storage);
    };
    std::stable_sort(findings.begin(), findings.end(),
                     [&](const Finding& a, const Finding& b) { return rank(a) > rank(b); });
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
    for (Finding& finding : diagnosis.findings) {
        weigh(job, finding);
    }
    order_and_relate(diagnosis.findings, diagnosis.job.has_durations);
    return diagnosis;
}

} // namespace iosage::detect
