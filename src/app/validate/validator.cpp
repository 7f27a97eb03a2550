#include "app/validate/validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/sha256.h"
#include "base/text.h"
#include "detect/file_use.h"
#include "validate/comparison.h"

namespace iosage {
namespace {

namespace fs = std::filesystem;

std::optional<BytesMoved> bytes_in_data_files(const std::optional<Profile>& profile) {
    if (!profile || profile->is_cut_short) {
        return std::nullopt;
    }
    BytesMoved bytes;
    const Activity activity = join_files(*profile);
    for (const FileUse& file : activity.files) {
        if (file.role == FileRole::data) {
            bytes.read += file.amounts[Amount::bytes] - file.amounts[Amount::bytes_written];
            bytes.written += file.amounts[Amount::bytes_written];
        }
    }
    return bytes;
}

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
    const auto extra =
        std::find_if(found.begin(), found.end(), [&](auto& file) { return !expected.contains(file.first); });
    return extra == found.end() || only_contents ? "" : extra->first + " is new";
}

std::vector<std::string> checks_of(const RunRules& rules) {
    std::vector<std::string> checks{"exit status"};
    if (!rules.outputs.empty()) {
        checks.push_back((rules.has_own_check() ? "the writing of " : "checksums of ") + join(rules.outputs, ", "));
    }
    if (!rules.check.empty()) {
        checks.push_back("success of: " + rules.check);
    }
    if (!rules.check_same.empty()) {
        checks.push_back("equal output of: " + rules.check_same);
    }
    return checks;
}

class TrialRun {
public:
    TrialRun(const Trial& trial, const Protocol& protocol, JobRunner& runner, Journal& journal,
             const Listener& listener)
        : trial_(trial), protocol_(protocol), runner_(runner), journal_(journal), listener_(listener),
          measured_(journal.find(trial.name)) {}

    void measure() {
        const std::vector<Side> order = draw_order(protocol_.pairs, trial_.seed);
        for (std::size_t round = 0; round < protocol_.warmups && wants_more(); ++round) {
            listener_.step(protocol_.warmups == 1 ? "warming up" : fmt::format("warming up, round {}", round + 1));
            run_pair(Side::baseline, round == 0 && protocol_.traces_warmup);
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
            listener_.pair(measured_.pairs, protocol_.pairs, runs_left * runner_.seconds_per_run());
        }
    }

    [[nodiscard]] Validation judge() const {
        Validation result{trial_.baseline.description, trial_.candidate.description, protocol_.pairs, trial_.seed,
                          measured_};
        std::vector<Pair>& pairs = result.measured.pairs;
        pairs.resize(std::min(pairs.size(), protocol_.pairs));
        result.checks = checks_of(runner_.rules());
        result.is_unequal_work = trial_.change_class == ChangeClass::less_data;
        result.is_baseline_unsteady = is_baseline_unsteady_;
        if (!measured_.fault.empty()) {
            result.verdict = Verdict::invalid;
        } else if (!pairs.empty()) {
            result.speedup = estimate_speedup(pairs, protocol_.confidence);
            result.verdict = result.speedup->verdict;
            add_doubts(result.measured.warnings, pairs);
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

    JobRun run_side(Side side, bool is_traced) {
        JobRun run = runner_.run(side == Side::baseline ? trial_.baseline : trial_.candidate, side, is_traced);
        for (const std::string& warning : run.warnings) {
            if (std::count(measured_.warnings.begin(), measured_.warnings.end(), warning) == 0) {
                measured_.warnings.push_back(warning);
                listener_.warning(warning);
            }
        }
        measured_.is_timed_by_slurm = measured_.is_timed_by_slurm || run.timed.is_batch_job;
        if (is_traced && run.fault.empty()) {
            (side == Side::baseline ? measured_.baseline_bytes : measured_.candidate_bytes) =
                bytes_in_data_files(run.profile);
        }
        if (side == Side::baseline) {
            if (trial_.is_baseline_reshaped) {
                run.outputs.unwritten.clear();
            }
            require_sound_baseline(run, is_traced);
            check_baseline(run.outputs.files);
            baseline_writes_checked_file_ = run.has_written_checked_file;
        } else if (!run.fault.empty()) {
            measured_.fault = "the candidate " + run.fault;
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
        const bool may_lack_files = has_own_check && trial_.change_class != ChangeClass::same_data;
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

    Pair run_pair(Side first, bool is_traced) {
        Pair pair{first};
        JobRun candidate;
        for (const Side side : {first, first == Side::baseline ? Side::candidate : Side::baseline}) {
            JobRun run = run_side(side, is_traced);
            if (!measured_.fault.empty()) {
                return pair;
            }
            (side == Side::baseline ? pair.baseline_seconds : pair.candidate_seconds) = run.timed.seconds;
            if (side == Side::candidate) {
                candidate = std::move(run);
            }
        }
        check_candidate(candidate);
        return pair;
    }

    void add_doubts(std::vector<std::string>& warnings, std::span<const Pair> pairs) const {
        if (const std::size_t fewest = fewest_pairs(protocol_.confidence); protocol_.pairs < fewest) {
            warnings.push_back(fmt::format("it takes at least {} pairs to show a significant change", fewest));
        }
        const auto& before = measured_.baseline_bytes;
        const auto& after = measured_.candidate_bytes;
        if (before && after && trial_.change_class == ChangeClass::same_data &&
            differ_in_work(before->written, after->written)) {
            warnings.emplace_back("the two write different amounts, so they may not do equal work");
        }
        const RunRules& rules = runner_.rules();
        if (rules.has_own_check() && !runner_.has_copy() && rules.outputs.empty() && rules.setup.empty() &&
            rules.cleanup.empty()) {
            warnings.emplace_back("the check may read files that an earlier run left; name them with --check-output, "
                                  "or remove them in --cleanup");
        }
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
    process::Checksums expected_;
    std::size_t baseline_runs_ = 0;
    bool is_baseline_unsteady_ = false;
    bool baseline_writes_checked_file_ = false;
};

} // namespace

void require_sound_baseline(const JobRun& run, bool was_traced) {
    if (!run.fault.empty()) {
        const char* help = run.timed.timed_out ? "allow it more time"
                           : was_traced        ? "it must succeed as it stands; this run was traced, as by iosage run"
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
    for (const Variant& variant : variants) {
        parts.insert(parts.end(), variant.words.begin(), variant.words.end());
        for (const auto& [name, version] : variant.files) {
            parts.insert(parts.end(), {name, version.text.value_or("")});
        }
    }
    constexpr std::size_t digits = 24;
    return sha256(join(parts, std::string_view("\0", 1))).substr(0, digits);
}

} // namespace iosage
