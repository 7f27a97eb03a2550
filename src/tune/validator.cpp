#include "tune/validator.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/file_use.h"
#include "diagnose/compare/comparison.h"
#include "support/jobfiles/commands.h"
#include "tune/sequential_test.h"

namespace iosage::tune {
namespace {

namespace fs = std::filesystem;

/// Runs of the baseline after which a size that has not varied is taken to be fixed.
constexpr std::size_t settling_runs = 5;

/// How a run's outputs differ from the expected ones; empty if they do not.
std::string difference(const process::Checksums& expected, const process::Checksums& found, bool only_contents) {
    for (const auto& [name, checksum] : expected) {
        const auto other = found.find(name);
        if (other == found.end() && !only_contents) {
            return name + " is missing";
        }
        if (other != found.end() && other->second != checksum) {
            return fmt::format("{} has {}, not {}", name, other->second, checksum);
        }
    }
    const auto extra = std::ranges::find_if(found, [&](auto& file) { return !expected.contains(file.first); });
    return extra == found.end() || only_contents ? "" : extra->first + " is new";
}

std::vector<std::string> checks_of(const RunRules& rules) {
    std::vector<std::string> checks{"exit status"};
    if (!rules.outputs.empty()) {
        checks.push_back((rules.has_own_check() ? "the writing of " : "checksums of ") + join(rules.outputs, ", "));
    }
    if (!rules.check.empty()) {
        checks.push_back("success of: " + command_without_secrets(rules.check));
    }
    if (!rules.check_same.empty()) {
        checks.push_back("equal output of: " + command_without_secrets(rules.check_same));
    }
    return checks;
}

class TrialRun {
public:
    TrialRun(const Trial& trial, const Protocol& protocol, JobRunner& runner, Journal& journal,
             const Listener& listener)
        : trial_(trial), protocol_(protocol), runner_(runner), journal_(journal), listener_(listener),
          measured_(journal.find(trial.name)), job_files_(runner.changed_job_files(trial.baseline, trial.candidate)) {}

    void measure() {
        const std::vector<Side> order = draw_order(protocol_.pairs, trial_.seed);
        for (std::size_t round = 0; round < protocol_.warmups && wants_more(); ++round) {
            listener_.step(protocol_.warmups == 1 ? "warming up" : fmt::format("warming up, round {}", round + 1));
            run_pair(Side::baseline, round == 0 && !protocol_.no_trace);
            save();
        }
        while (wants_more()) {
            const Pair pair = run_pair(order[measured_.pairs.size()], false);
            if (!measured_.fault.empty()) {
                save();
                return;
            }
            measured_.pairs.push_back(pair);
            save();
            const auto runs_left = static_cast<double>(2 * (protocol_.pairs - measured_.pairs.size()));
            listener_.pair(measured_.pairs, protocol_.method == Protocol::Method::fixed ? protocol_.pairs : 0,
                           runs_left * runner_.seconds_per_run());
        }
        // A journal may hold times whose outputs were never compared, or not to the end.
        if (runner_.has_copy() && measured_.fault.empty() && !measured_.pairs.empty() && !measured_.compared) {
            is_last_word_ = true;
            run_pair(Side::baseline, false);
            save();
        }
    }

    [[nodiscard]] Validation judge() const {
        Validation result{command_without_secrets(trial_.baseline.description),
                          command_without_secrets(trial_.candidate.description), protocol_.pairs, trial_.seed,
                          measured_};
        std::vector<Pair>& pairs = result.measured.pairs;
        pairs.resize(std::min(pairs.size(), protocol_.pairs));
        result.checks = checks_of(runner_.rules());
        std::ranges::copy(measured_.compared.value_or(std::vector<std::string>()), std::back_inserter(result.checks));
        result.is_unequal_work = trial_.change_class == advise::ChangeClass::less_data;
        result.has_same_results = requires_equal_work();
        result.is_screening = protocol_.method == Protocol::Method::screening;
        result.measured.baseline_bytes = measured_.baseline_bytes ? measured_.baseline_bytes : trial_.baseline_bytes;
        result.measured.candidate_bytes =
            measured_.candidate_bytes ? measured_.candidate_bytes : trial_.candidate_bytes;
        result.is_baseline_unsteady = is_baseline_unsteady_;
        if (!measured_.fault.empty()) {
            result.verdict = Verdict::invalid;
        } else if (!pairs.empty()) {
            result.speedup = protocol_.method == Protocol::Method::sequential
                                 ? SequentialTest(protocol_.pairs, protocol_.confidence).estimate(pairs)
                                 : estimate_speedup(pairs, protocol_.confidence);
            if (result.is_screening && screen(pairs) == Screening::promising) {
                result.speedup->verdict = Verdict::faster;
            }
            result.verdict = result.speedup->verdict;
            add_doubts(result.measured);
        }
        return result;
    }

private:
    [[nodiscard]] bool wants_more() const {
        return measured_.fault.empty() && measured_.pairs.size() < protocol_.pairs &&
               !(trial_.should_stop && trial_.should_stop(measured_.pairs));
    }

    void save() {
        // Such a fault is the checks', and says nothing of the candidate.
        if (!is_baseline_unsteady_) {
            journal_.record(trial_.name, measured_);
        }
    }

    void warn(const std::string& warning) {
        if (std::ranges::count(measured_.warnings, warning) == 0) {
            measured_.warnings.push_back(warning);
            listener_.warning(warning);
        }
    }

    JobRun run_side(Side side, bool is_traced) {
        JobRun run = runner_.run(side == Side::baseline ? trial_.baseline : trial_.candidate, side, is_traced);
        for (const std::string& warning : run.warnings) {
            warn(warning);
        }
        std::erase_if(run.written, [&](const auto& file) {
            return std::ranges::any_of(job_files_, [&](const process::Content& content) {
                return content.size > 0 && content.size == file.second.size && content.crc == file.second.checksum;
            });
        });
        measured_.is_timed_by_slurm = measured_.is_timed_by_slurm || run.timed.is_batch_job;
        if (is_traced && run.fault.empty()) {
            (side == Side::baseline ? measured_.baseline_bytes : measured_.candidate_bytes) =
                bytes_in_data_files(run.profile);
        }
        if (side == Side::baseline) {
            if (trial_.baseline_class != advise::ChangeClass::same_data) {
                run.outputs.unwritten.clear();
            }
            require_sound_baseline(run, is_traced);
            check_baseline(run.outputs.files);
            baseline_writes_checked_file_ = run.has_written_checked_file;
            work_.add_baseline(run.written);
        } else if (!run.fault.empty()) {
            measured_.fault = "the candidate " + run.fault + (run.advice.empty() ? "" : "; " + run.advice);
            measured_.fault_output = run.fault_output;
        }
        return run;
    }

    void check_baseline(const process::Checksums& outputs) {
        expected_ = baseline_runs_++ == 0 ? outputs : expected_;
        if (const std::string cause = difference(expected_, outputs, runner_.rules().has_own_check()); !cause.empty()) {
            measured_.fault = fmt::format("the baseline's own outputs differ from run to run ({}), so they cannot "
                                          "judge the candidate; compare what matters in them with --check-same",
                                          cause);
            is_baseline_unsteady_ = true;
        }
    }

    void check_candidate(const JobRun& run) {
        const process::WrittenFiles::Result& outputs = run.outputs;
        const bool has_own_check = runner_.rules().has_own_check();
        // A change of class B or C may rename or drop a file; then the user's check has the word.
        const bool may_lack_files =
            has_own_check && std::max(trial_.change_class, trial_.baseline_class) != advise::ChangeClass::same_data;
        if (!outputs.unwritten.empty() && !may_lack_files) {
            measured_.fault = "the candidate did not write " + join(outputs.unwritten, ", ");
        } else if (baseline_writes_checked_file_ && !run.has_written_checked_file && !may_lack_files) {
            measured_.fault = "the candidate wrote none of the files that the check reads; they are the baseline's";
        } else if (const std::string cause =
                       difference(expected_, outputs.files,
                                  may_lack_files || (has_own_check && outputs.files.size() >= expected_.size()));
                   !cause.empty()) {
            if (baseline_runs_ == 1) {
                run_side(Side::baseline, false);
            }
            if (!is_baseline_unsteady_) {
                measured_.fault = "the candidate's outputs differ from the baseline's: " + cause;
            }
        }
    }

    /// Whether other outputs than the baseline's are a fault, and not just news.
    [[nodiscard]] bool requires_equal_work() const {
        return (trial_.change_class == advise::ChangeClass::same_data || trial_.has_same_results) &&
               !runner_.rules().has_own_check();
    }

    /// Holds the candidate to what repeats in the baseline's runs.
    void compare_work(Outputs written, bool follows_baseline) {
        const bool is_held = requires_equal_work();
        auto found = work_.difference(written);
        // A time stamp differs between two runs of the baseline only if they lie on either side of the candidate's.
        for (const Side side :
             follows_baseline ? std::vector{Side::baseline} : std::vector{Side::candidate, Side::baseline}) {
            if (found && !found->is_slight && is_held && measured_.fault.empty()) {
                JobRun run = run_side(side, false);
                if (side == Side::candidate) {
                    written = std::move(run.written);
                }
                found = work_.difference(written);
            }
        }
        const bool is_last = is_last_word_ || measured_.pairs.size() + 1 >= protocol_.pairs;
        if (!measured_.fault.empty() ||
            (found && (found->is_slight || !is_held) && !is_last && work_.runs() < settling_runs)) {
            measured_.compared.reset();
            return;
        }
        measured_.compared = is_held ? work_.checks() : std::vector<std::string>();
        // Giving up data is no licence to destroy an input.
        const auto damage = runner_.rules().has_own_check() ? std::nullopt : work_.damage(written);
        if (damage || (found && is_held)) {
            const ExpectedWork::Difference& fault = damage ? *damage : *found;
            measured_.fault = fmt::format(
                "the candidate does other work than the baseline: {}. If that does not matter, add: --ignore-output {}",
                fault.text, jobfiles::shell_quote(fault.file));
        } else if (found && !has_told_difference_ && trial_.change_class != advise::ChangeClass::other_layout) {
            warn("the candidate's outputs differ from the baseline's: " + found->text);
            has_told_difference_ = true;
        }
    }

    Pair run_pair(Side first, bool is_traced) {
        Pair pair{first};
        const bool follows_baseline = first == Side::baseline || work_.runs() > 0;
        JobRun baseline;
        JobRun candidate;
        for (const Side side : {first, first == Side::baseline ? Side::candidate : Side::baseline}) {
            JobRun& run = (side == Side::baseline ? baseline : candidate) = run_side(side, is_traced);
            if (!measured_.fault.empty()) {
                return pair;
            }
            (side == Side::baseline ? pair.baseline_seconds : pair.candidate_seconds) = run.timed.seconds;
        }
        check_candidate(candidate);
        if (runner_.has_copy() && measured_.fault.empty()) {
            compare_work(candidate.written, follows_baseline);
            if (requires_equal_work() && !trial_.is_rewrite && measured_.fault.empty()) {
                measured_.fault = fault_in_removed_files(baseline, candidate);
            }
        }
        return pair;
    }

    void add_doubts(Measurements& measured) const {
        std::vector<std::string>& warnings = measured.warnings;
        const std::vector<Pair>& pairs = measured.pairs;
        if (const std::size_t fewest = fewest_pairs(protocol_.confidence);
            protocol_.pairs < fewest && protocol_.method != Protocol::Method::screening) {
            warnings.push_back(fmt::format("it takes at least {} pairs to show a significant change", fewest));
        }
        const auto& before = measured.baseline_bytes;
        const auto& after = measured.candidate_bytes;
        if (before && after && trial_.change_class == advise::ChangeClass::same_data && !trial_.is_rewrite) {
            if (diagnose::differ_in_work(before->written, after->written)) {
                warnings.emplace_back("the two write different amounts, so they may not do equal work");
            }
            if (after->read < before->read && diagnose::differ_in_work(before->read, after->read)) {
                warnings.emplace_back("the candidate reads less, so the two may not do equal work");
            }
        }
        const RunRules& rules = runner_.rules();
        if (rules.has_own_check() && !runner_.has_copy() && rules.outputs.empty() && rules.setup.empty() &&
            rules.cleanup.empty()) {
            warnings.emplace_back("the check may read files that an earlier run left; name them with --check-output, "
                                  "or remove them in --cleanup");
        }
        // Below this, Slurm's whole seconds are more than 1% of a run.
        constexpr double coarse_seconds = 100;
        constexpr double brief_seconds = 0.02;
        if (measured_.is_timed_by_slurm && pairs[0].baseline_seconds < coarse_seconds) {
            warnings.emplace_back("Slurm counts whole seconds, which hides small changes in so short a job");
        } else if (pairs[0].baseline_seconds < brief_seconds) {
            warnings.emplace_back("the runs are so short that starting a process is much of their time");
        }
    }

    const Trial& trial_;
    const Protocol& protocol_;
    JobRunner& runner_;
    Journal& journal_;
    const Listener& listener_;
    Measurements measured_;
    std::vector<process::Content> job_files_;
    process::Checksums expected_;
    ExpectedWork work_;
    bool is_last_word_ = false;
    bool has_told_difference_ = false;
    std::size_t baseline_runs_ = 0;
    bool is_baseline_unsteady_ = false;
    bool baseline_writes_checked_file_ = false;
};

} // namespace

std::optional<BytesMoved> bytes_in_data_files(const std::optional<Profile>& profile) {
    if (!profile || profile->is_cut_short) {
        return std::nullopt;
    }
    BytesMoved bytes;
    for (const detect::FileUse& file : detect::join_files(*profile).files) {
        if (file.role == FileRole::data) {
            bytes.read += file.amounts[detect::Amount::bytes] - file.amounts[detect::Amount::bytes_written];
            bytes.written += file.amounts[detect::Amount::bytes_written];
        }
    }
    return bytes;
}

std::string fault_in_removed_files(const JobRun& baseline, const JobRun& candidate) {
    const double before = baseline.removed_bytes.value_or(0);
    const double after = candidate.removed_bytes.value_or(before);
    if (after >= before || !diagnose::differ_in_work(before, after)) {
        return "";
    }
    return fmt::format("the candidate does other work than the baseline: it writes {} to files that it removes again, "
                       "not {}. If those do not matter, name them with --ignore-output",
                       format_bytes(after), format_bytes(before));
}

void require_sound_baseline(const JobRun& run, bool was_traced) {
    if (!run.fault.empty()) {
        const std::string help = !run.advice.empty()   ? run.advice
                                 : run.timed.timed_out ? "allow it more time"
                                 : was_traced ? "it must succeed as it stands; this run was traced, as by iosage run"
                                              : "it must succeed every time";
        throw Error(ErrorKind::invalid, "", "the unchanged job " + run.fault,
                    run.fault_output.empty() ? help : fmt::format("{}. It printed:\n{}", help, run.fault_output));
    }
    if (!run.outputs.unwritten.empty()) {
        throw Error(ErrorKind::not_found, run.outputs.unwritten[0], "the unchanged job wrote no such file",
                    "give --check-output a file that each run writes, by its path from the working folder");
    }
}

Validation validate(const Trial& trial, const Protocol& protocol, JobRunner& runner, Journal& journal,
                    const Listener& listener) {
    TrialRun run(trial, protocol, runner, journal, listener);
    run.measure();
    return run.judge();
}

std::string experiment_of(std::span<const Variant> variants, const RunRules& rules) {
    std::vector<std::string> parts{fs::current_path(), rules.setup,      rules.cleanup,
                                   rules.check,        rules.check_same, join(rules.outputs, "\n")};
    for (const std::string& pattern : rules.ignored_outputs) {
        parts.push_back("ignored " + pattern);
    }
    for (const std::string& path : rules.exceptions.disposable) {
        parts.push_back("disposable " + path);
    }
    for (const std::string& program : rules.exceptions.unguarded) {
        parts.push_back("unguarded " + program);
    }
    for (const Variant& variant : variants) {
        parts.insert(parts.end(), variant.words.begin(), variant.words.end());
        for (const auto& [name, version] : variant.files) {
            parts.insert(parts.end(), {name, version.text.value_or("")});
        }
    }
    constexpr std::size_t digits = 24;
    return sha256(join(parts, std::string_view("\0", 1))).substr(0, digits);
}

} // namespace iosage::tune
