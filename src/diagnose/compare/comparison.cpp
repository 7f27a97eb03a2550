#include "diagnose/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/budget/budget_report.h"
#include "formats/inputs/inputs.h"

namespace iosage::diagnose {
namespace {

constexpr std::size_t key_count = 4;

struct ComparedRun {
    detect::Diagnosis diagnosis;
    /// Each with keys by which it may match one of another run, the most telling first.
    std::vector<std::pair<FamilyMetrics, std::vector<std::uint64_t>>> families;
};

/// Runs are often made in folders of their own.
std::vector<std::uint64_t> keys_of(const std::string& name, const detect::FileUse& first) {
    const std::string path = first.role == FileRole::data && !first.name.empty() ? std::string(first.name) : name;
    const std::string_view last = base_name(path);
    const std::hash<std::string_view> hash;
    return {hash(name), family_key(path), hash(base_name(name)), family_key(last)};
}

std::vector<FamilyChange> match_families(const ComparedRun& before, const ComparedRun& after) {
    std::vector<FamilyChange> changes;
    changes.reserve(before.families.size());
    for (const auto& [metrics, keys] : before.families) {
        changes.push_back({metrics, std::nullopt});
    }
    std::vector<bool> is_matched(after.families.size());
    for (std::size_t key = 0; key < key_count; ++key) {
        std::multimap<std::uint64_t, std::size_t> open;
        for (std::size_t index = 0; index < before.families.size(); ++index) {
            if (!changes[index].after) {
                open.emplace(before.families[index].second[key], index);
            }
        }
        for (std::size_t index = 0; index < after.families.size(); ++index) {
            const auto& [metrics, keys] = after.families[index];
            if (const auto [found, end] = open.equal_range(keys[key]); found != end && !is_matched[index]) {
                changes[found->second].after = metrics;
                is_matched[index] = true;
                open.erase(found);
            }
        }
    }
    for (std::size_t index = 0; index < after.families.size(); ++index) {
        if (!is_matched[index]) {
            changes.push_back({std::nullopt, after.families[index].first});
        }
    }
    const FamilyMetrics nothing;
    const bool by_time = before.diagnosis.job.has_durations && after.diagnosis.job.has_durations;
    const auto effort = [&](const std::optional<FamilyMetrics>& side) {
        const FamilyMetrics& metrics = side ? *side : nothing;
        return by_time ? metrics.seconds : metrics.reads + metrics.writes + metrics.metadata_calls;
    };
    const auto weight = [&](const FamilyChange& change) {
        return std::max(effort(change.before), effort(change.after));
    };
    std::ranges::stable_sort(changes, std::greater(), weight);
    return changes;
}

bool could_show(const detect::Diagnosis& diagnosis, const detect::Finding& finding) {
    return finding.kind == detect::FindingKind::storage ||
           (finding.kind == detect::FindingKind::measured && diagnosis.job.has_durations && diagnosis.job.files) ||
           std::ranges::any_of(diagnosis.patterns, [&](const detect::PatternVerdict& pattern) {
               return pattern.name == finding.pattern && pattern.probability;
           });
}

std::vector<PatternChange> compare_findings(const detect::Diagnosis& before, const detect::Diagnosis& after) {
    using Kind = PatternChange::Kind;
    std::vector<PatternChange> changes;
    for (const detect::Finding& finding : before.findings) {
        if (const detect::Finding* later = after.find(finding.id)) {
            changes.push_back({finding.id, finding.title, Kind::remains, finding.seconds, later->seconds});
        } else {
            const Kind kind = could_show(after, finding) ? Kind::gone : Kind::unknown;
            changes.push_back({finding.id, finding.title, kind, finding.seconds, std::nullopt});
        }
    }
    for (const detect::Finding& finding : after.findings) {
        if (before.find(finding.id) == nullptr) {
            const Kind kind = could_show(before, finding) ? Kind::appeared : Kind::unknown;
            changes.push_back({finding.id, finding.title, kind, std::nullopt, finding.seconds});
        }
    }
    std::ranges::stable_sort(changes, {}, &PatternChange::kind);
    return changes;
}

std::vector<BudgetChange> compare_budgets(const detect::Diagnosis& before, const detect::Diagnosis& after) {
    if (!before.job.io_seconds || !after.job.io_seconds) {
        return {};
    }
    std::vector<BudgetChange> changes;
    for (const detect::Diagnosis* run : {&before, &after}) {
        for (const detect::BudgetLine& line : run->budget.lines) {
            if (std::ranges::count(changes, line.cause, &BudgetChange::cause) == 0) {
                changes.push_back({line.cause, budget_label(*run, line.cause), before.budget.seconds_of(line.cause),
                                   after.budget.seconds_of(line.cause)});
            }
        }
    }
    if (before.job.runtime_seconds && after.job.runtime_seconds) {
        changes.push_back({"outside_io", "Outside I/O calls", *before.job.runtime_seconds - *before.job.io_seconds,
                           *after.job.runtime_seconds - *after.job.io_seconds});
    }
    std::ranges::stable_sort(changes, std::greater(), [](const BudgetChange& change) {
        return std::abs(change.seconds_after - change.seconds_before);
    });
    return changes;
}

std::vector<std::string> doubts_about(const detect::JobSummary& before, const detect::JobSummary& after) {
    std::vector<std::string> doubts;
    if (before.program != after.program && !before.program.empty() && !after.program.empty()) {
        doubts.push_back(fmt::format("these are different programs: {} and {}", before.program, after.program));
    }
    if (before.processes != after.processes) {
        doubts.push_back(fmt::format("the first had {} and the second {}", format_count(before.processes, "process"),
                                     format_count(after.processes)));
    }
    for (const auto& [verb, bytes] :
         {std::pair("read", &detect::JobSummary::bytes_read), std::pair("wrote", &detect::JobSummary::bytes_written)}) {
        const std::optional<double> first = before.*bytes;
        const std::optional<double> second = after.*bytes;
        if (first && second && differ_in_work(*first, *second)) {
            doubts.push_back(fmt::format("the first {} {} and the second {}, so they may not have done equal work",
                                         verb, format_bytes(*first), format_bytes(*second)));
        }
    }
    return doubts;
}

Profile read_one_job(const std::string& path, unsigned threads) {
    const formats::InputList inputs = formats::expand_inputs({path});
    if (!inputs.errors.empty()) {
        throw Error(inputs.errors[0]);
    }
    if (inputs.paths.size() == 1) {
        return inputs.open(0).read_profile(diagnosed_modules, threads);
    }
    std::set<std::optional<std::int64_t>> jobs;
    for (std::size_t index = 0; index < inputs.paths.size(); ++index) {
        const Job job = inputs.open(index).read_profile({}, threads).job;
        jobs.insert(job.id);
        if (jobs.size() > 1 || job.processes > 1) {
            throw Error(ErrorKind::usage, path, fmt::format("it holds {} runs", inputs.paths.size()),
                        "name one of them");
        }
    }
    formats::MergedInputs merged = formats::read_merged(inputs, diagnosed_modules, threads);
    if (!merged.profile || !merged.errors.empty()) {
        throw Error(merged.errors.at(0));
    }
    merged.profile->source = path;
    return std::move(*merged.profile);
}

ComparedRun read_run(const std::string& path, const Diagnoser& diagnoser, unsigned threads) {
    const Profile profile = read_one_job(path, threads);
    detect::JobView job = diagnoser.view(profile);
    ComparedRun run{diagnoser.diagnose(profile).diagnosis, {}};
    detect::BehaviourMeter meter(job.activity());
    for (const detect::Family& family : job.families()) {
        const detect::Amounts& amounts = family.amounts;
        FamilyMetrics metrics{
            .name = detect::display_name(job.activity(), family.files),
            .files = static_cast<double>(family.files.size()),
            .seconds = meter.measure(family.files).slowest_seconds,
            .bytes_read = amounts[detect::Amount::bytes] - amounts[detect::Amount::bytes_written],
            .bytes_written = amounts[detect::Amount::bytes_written],
            .reads = amounts[detect::Amount::requests] - amounts[detect::Amount::writes],
            .writes = amounts[detect::Amount::writes],
            .metadata_calls = amounts[detect::Amount::metadata_calls],
        };
        std::vector<std::uint64_t> keys = keys_of(metrics.name, job.activity().files[family.files[0]]);
        run.families.emplace_back(std::move(metrics), std::move(keys));
    }
    return run;
}

} // namespace

std::optional<double> FamilyMetrics::request_bytes() const {
    return ratio(bytes_read + bytes_written, reads + writes);
}

bool differ_in_work(double before, double after) {
    // Logs and headers vary a little between runs that do the same work.
    constexpr double tolerance = 0.05;
    return std::abs(before - after) > std::max(tolerance * std::max(before, after), double{64 * KiB});
}

Comparison compare_inputs(const std::string& path_before, const std::string& path_after, const Diagnoser& diagnoser,
                          unsigned threads) {
    const ComparedRun before = read_run(path_before, diagnoser, threads);
    const ComparedRun after = read_run(path_after, diagnoser, threads);
    Comparison comparison{.before = before.diagnosis.job, .after = after.diagnosis.job};
    const double first = comparison.before.runtime_seconds.value_or(0);
    const double second = comparison.after.runtime_seconds.value_or(0);
    if (first > 0 && second > 0) {
        comparison.speedup = first / second;
    }
    comparison.patterns = compare_findings(before.diagnosis, after.diagnosis);
    comparison.verdict_before = before.diagnosis.verdict;
    comparison.verdict_after = after.diagnosis.verdict;
    comparison.budget = compare_budgets(before.diagnosis, after.diagnosis);
    comparison.families = match_families(before, after);
    comparison.warnings = doubts_about(comparison.before, comparison.after);
    const std::vector<std::string>& later = after.diagnosis.warnings;
    const std::vector<std::string>& earlier = before.diagnosis.warnings;
    for (const std::string& warning : earlier) {
        const bool is_in_both = std::count(later.begin(), later.end(), warning) > 0;
        comparison.warnings.push_back((is_in_both ? "in both, " : "in the first, ") + warning);
    }
    for (const std::string& warning : later) {
        if (std::count(earlier.begin(), earlier.end(), warning) == 0) {
            comparison.warnings.push_back("in the second, " + warning);
        }
    }
    return comparison;
}

} // namespace iosage::diagnose
