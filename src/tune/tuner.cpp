#include "tune/tuner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/calendar.h"
#include "base/hash.h"
#include "base/secrets.h"
#include "tune/job_changes.h"
#include "tune/sequential_test.h"
#include "tune/variants.h"

namespace iosage::tune {
namespace {

using advise::Recommendation;
using Outcome = Attempt::Outcome;

/// The same change has the same name in whichever round it comes up.
std::string name_of_change(const Recommendation& change) {
    std::string name = change.edits.empty() ? change.summary : change.remedy;
    for (const advise::Edit& edit : change.edits) {
        name += fmt::format("\n{}\n{}\n{}\n", edit.file, edit.key, edit.new_value);
        for (const jobfiles::TextEdit& bytes : change.is_rewrite ? edit.bytes : std::vector<jobfiles::TextEdit>()) {
            name += bytes.replacement;
        }
    }
    return name;
}

Attempt attempt_at(const Recommendation& change, const detect::Diagnosis& diagnosis) {
    const detect::Finding* finding = diagnosis.find(change.finding);
    return finding == nullptr ? Attempt{change, std::nullopt} : Attempt{change, finding->max_speedup, finding->speedup};
}

/// What went wrong with the advice of a language model: in the checks, or in a trial.
std::vector<advise::FailedAdvice> failures_of_model(const diagnose::JobReport& report,
                                                    const std::vector<Attempt>& attempts) {
    std::vector<advise::FailedAdvice> failures;
    for (const advise::LeftOut& entry :
         report.llm_advice ? report.llm_advice->dropped : std::vector<advise::LeftOut>()) {
        failures.push_back({entry.summary, entry.reason});
    }
    for (const Recommendation& change : report.advice.recommendations) {
        if (change.source != advise::AdviceSource::model) {
            continue;
        }
        const auto attempt = std::ranges::find(attempts, name_of_change(change),
                                               [](const Attempt& one) { return name_of_change(one.change); });
        const std::optional<Validation> trial = attempt == attempts.end() ? std::nullopt : attempt->validation;
        if (trial && attempt->outcome == Outcome::discarded) {
            const Measurements& measured = trial->measured;
            failures.push_back({change.summary, measured.fault.empty() ? "the job was not faster" : measured.fault,
                                measured.fault_output});
        } else if (!change.doubts.empty() || change.edits.empty()) {
            failures.push_back({change.summary, change.doubts.empty() ? "it has no edits" : change.doubts[0]});
        }
    }
    return failures;
}

/// A state of the job files, and what a traced run of it has shown.
struct State {
    advise::JobFolder folder;
    JobRun traced{};
    /// The gravest of its changes, and whether all of them promise the same results.
    advise::ChangeClass change_class = advise::ChangeClass::same_data;
    bool has_same_results = true;
    bool has_rewrite = false;
};

class Tuner {
public:
    Tuner(const TuneRequest& request, const diagnose::Diagnoser& diagnoser, process::FolderCopy& copy,
          JobRunner& runner, Journal& journal, const Listener& listener)
        : request_(request), diagnoser_(diagnoser), runner_(runner), journal_(journal), listener_(listener),
          given_{request.folder}, variants_(request.job, given_.folder, copy, runner, listener.step),
          test_(request.protocol.pairs, request.protocol.confidence), root_(copy.original()) {
        // Each trial would otherwise repeat them.
        listener_.warning = [this, tell = listener.warning](const std::string& warning) {
            if (note(warning)) {
                tell(warning);
            }
        };
    }

    Tuning run() {
        result_.command = command_without_secrets(request_.job.description);
        listener_.step("tracing the job");
        given_.traced = trace(given_);
        variants_.note_files_read(profile_of(given_.traced));
        if (request_.finds_files) {
            // The search of a folder passes over some files, such as those in a folder named build.
            const detect::Diagnosis first = diagnoser_.diagnose(profile_of(given_.traced)).diagnosis;
            std::ranges::for_each(add_traced_sources(given_.folder, first, root_), listener_.warning);
        }
        current_ = given_;
        diagnose::JobReport report = diagnose(current_, request_.llm_advisor);
        result_.diagnosis = report.diagnosis;
        while (keep_one_of(report) || ask_again(report)) {
            report = diagnose(current_, request_.llm_advisor);
        }
        list_untried(report);
        confirm();
        result_.given = given_.folder;
        result_.runs = runner_.runs();
        result_.seconds = clock_.seconds();
        return std::move(result_);
    }

private:
    bool note(const std::string& warning) {
        const bool is_new = std::ranges::count(result_.warnings, warning) == 0;
        if (is_new) {
            result_.warnings.push_back(warning);
        }
        return is_new;
    }

    [[nodiscard]] bool can_afford(std::size_t runs) const {
        return runner_.runs() + runs <= request_.most_runs &&
               (!request_.most_seconds ||
                clock_.seconds() + static_cast<double>(runs) * runner_.seconds_per_run() <= *request_.most_seconds);
    }

    /// One more pair, the changed job's trace, and the shortest confirmation.
    [[nodiscard]] std::size_t runs_to_go_on() const { return 3 + 2 * (test_.looks()[0] + request_.protocol.warmups); }

    JobRun trace(const State& state) {
        Variant job = variants_.make(state.folder, state.folder, "").variant;
        job.timeout_seconds = runner_.rules().timeout_seconds ? std::nullopt : request_.most_seconds;
        JobRun run = runner_.run(job, Side::baseline, true);
        if (state.change_class != advise::ChangeClass::same_data) {
            run.outputs.unwritten.clear();
        }
        if (run.profile) {
            std::ranges::for_each(run.warnings, listener_.warning);
        }
        longest_seconds_ = std::max(longest_seconds_, run.timed.seconds);
        return run;
    }

    static const Profile& profile_of(const JobRun& run) {
        require_sound_baseline(run, true);
        if (!run.profile) {
            throw Error(ErrorKind::io, "", run.warnings.at(0), "see what iosage run says about the same command");
        }
        return *run.profile;
    }

    diagnose::JobReport diagnose(const State& state, const advise::LlmAdvisor* llm_advisor) {
        diagnose::JobReport report = diagnoser_.diagnose(profile_of(state.traced), {&state.folder, llm_advisor});
        if (report.llm_advice && report.llm_advice->outcome == advise::LlmAdvice::Outcome::failed) {
            listener_.warning("no advice from the language model: " + report.llm_advice->cause);
        }
        std::ranges::for_each(report.diagnosis.warnings, [this](const std::string& warning) { note(warning); });
        const auto forecast = [&](const Recommendation& change) {
            return attempt_at(change, report.diagnosis).forecast.value_or(detect::Speedup()).expected;
        };
        std::ranges::stable_sort(report.advice.recommendations, std::greater(), forecast);
        return report;
    }

    [[nodiscard]] std::string obstacle_to(const Recommendation& change) const {
        if (std::string reason = advise::reason_to_leave_out(change, request_.consent); !reason.empty()) {
            return reason;
        }
        if (change.change_class == advise::ChangeClass::other_layout && !change.has_same_results &&
            !runner_.rules().has_own_check()) {
            return "a change of format needs --check or --check-same, to show that the data is the same";
        }
        const auto changed = advise::with_change(current_.folder, change);
        return changed ? variants_.obstacle_to(*changed) : "its edits do not fit the files";
    }

    Validation measure(std::string_view stage, Trial trial, const Protocol& protocol, const State& from,
                       const State& to) {
        const VariantMaker::Result baseline = variants_.make(from.folder, to.folder, trial.baseline.description);
        const VariantMaker::Result candidate = variants_.make(to.folder, from.folder, trial.candidate.description);
        if (const auto& failed = baseline.fault.empty() ? candidate : baseline; !failed.fault.empty()) {
            return {.baseline = trial.baseline.description,
                    .candidate = trial.candidate.description,
                    .measured = {.fault = failed.fault + (&failed == &baseline ? " even without the change; give the "
                                                                                 "right command with --setup"
                                                                               : ""),
                                 .fault_output = failed.output},
                    .verdict = Verdict::invalid};
        }
        constexpr std::size_t digits = 12;
        const std::string both =
            patch_between(given_.folder, from.folder) + '\0' + patch_between(given_.folder, to.folder);
        trial.name = fmt::format("{}-{}", stage, sha256(both).substr(0, digits));
        trial.seed = journal_.seed() + result_.attempts.size();
        trial.baseline = baseline.variant;
        trial.candidate = candidate.variant;
        trial.baseline_class = from.change_class;
        if (!runner_.rules().timeout_seconds) {
            // A change can hang a job, and one that is this slow has lost anyway.
            trial.candidate.timeout_seconds = 3 * longest_seconds_ + 10;
        }
        Validation validation = validate(trial, protocol, runner_, journal_, listener_);
        if (validation.is_baseline_unsteady) {
            throw Error(ErrorKind::invalid, "", validation.measured.fault,
                        "or name only outputs that are reproducible");
        }
        for (const std::string& warning : validation.measured.warnings) {
            if (std::ranges::count(result_.warnings, warning) == 0) {
                note(stage == "trial" ? fmt::format("in trial {}, {}", result_.attempts.size() + 1, warning)
                                      : "in the confirmation, " + warning);
            }
        }
        return validation;
    }

    [[nodiscard]] State state_with(const Recommendation& change) const {
        return {advise::with_change(current_.folder, change).value_or(current_.folder),
                {},
                std::max(current_.change_class, change.change_class),
                current_.has_same_results && change.has_same_results,
                current_.has_rewrite || change.is_rewrite};
    }

    /// Adds the attempt, and returns its gain over `rival` if it is promising.
    std::optional<double> try_against(Attempt attempt, const State& rival) {
        const Recommendation& change = attempt.change;
        listener_.step("trying: " + change.summary);
        tried_.insert(name_of_change(change));
        Trial trial{.name = "",
                    .baseline = {{}, &rival == &current_ ? "without the change" : "with the value before"},
                    .candidate = {{}, "with the change"},
                    .change_class = change.change_class,
                    .has_same_results = change.has_same_results,
                    .is_rewrite = change.is_rewrite};
        trial.should_stop = [&](std::span<const Pair> pairs) {
            const bool is_decided = screen(pairs) != Screening::undecided;
            result_.is_out_of_budget = result_.is_out_of_budget || (!is_decided && !can_afford(runs_to_go_on()));
            return is_decided || result_.is_out_of_budget;
        };
        const Protocol protocol{.pairs = most_screening_pairs, .warmups = 0, .method = Protocol::Method::screening};
        const Validation& validation =
            attempt.validation.emplace(measure("trial", trial, protocol, rival, state_with(change)));
        const bool is_promising = validation.verdict == Verdict::faster;
        const auto gain = validation.speedup && is_promising ? std::optional(validation.speedup->median) : std::nullopt;
        attempt.outcome = Outcome::discarded;
        result_.attempts.push_back(std::move(attempt));
        return gain;
    }

    /// Tries other values only while the gain falls short of the forecast. Returns the best attempt's index.
    std::optional<std::size_t> search(const Attempt& first) {
        constexpr double enough = 0.9;
        const double wanted = enough * (1 - 1 / first.forecast.value_or(detect::Speedup{INFINITY}).expected);
        std::optional<double> gain = try_against(first, current_);
        std::optional<std::size_t> best = gain ? std::optional(result_.attempts.size() - 1) : std::nullopt;
        for (const advise::Variation& variation : first.change.variations) {
            const std::optional<Validation>& last = result_.attempts.back().validation;
            if (1 - 1 / gain.value_or(1) >= wanted || !can_afford(runs_to_go_on()) ||
                (last && last->verdict == Verdict::invalid)) {
                break;
            }
            Attempt next = first;
            next.change.summary = variation.summary;
            next.change.edits = variation.edits;
            const auto further =
                best ? try_against(next, state_with(result_.attempts[*best].change)) : try_against(next, current_);
            if (further) {
                result_.attempts[best.value_or(result_.attempts.size() - 1)].reason =
                    best ? "a later value was faster" : "";
                best = result_.attempts.size() - 1;
                gain = gain.value_or(1) * *further;
            }
        }
        return best;
    }

    bool try_change(const Attempt& first) {
        const auto best = search(first);
        if (!best) {
            listener_.step("discarded");
            return false;
        }
        Attempt& attempt = result_.attempts[*best];
        State next = state_with(attempt.change);
        listener_.step("tracing the changed job");
        next.traced = trace(next);
        const bool is_held =
            attempt.change.has_same_results && !attempt.change.is_rewrite && !runner_.rules().has_own_check();
        const std::string fault = !next.traced.fault.empty() ? "the candidate " + next.traced.fault
                                  : is_held                  ? fault_in_removed_files(current_.traced, next.traced)
                                                             : "";
        if (!fault.empty() && attempt.validation) {
            attempt.validation->verdict = Verdict::invalid;
            attempt.validation->speedup.reset();
            attempt.validation->measured.fault = fault;
            listener_.step("discarded");
            return false;
        }
        attempt.outcome = Outcome::kept;
        current_ = std::move(next);
        listener_.step("kept");
        return true;
    }

    bool keep_one_of(const diagnose::JobReport& report) {
        for (const Recommendation& change : report.advice.recommendations) {
            if (tried_.contains(name_of_change(change)) || !obstacle_to(change).empty()) {
                continue;
            }
            if (result_.is_out_of_budget || !can_afford(runs_to_go_on())) {
                result_.is_out_of_budget = true;
                return false;
            }
            if (try_change(attempt_at(change, report.diagnosis))) {
                return true;
            }
        }
        return false;
    }

    /// A language model hears once why its advice failed. Returns whether its second answer was kept.
    bool ask_again(diagnose::JobReport& report) {
        if (request_.llm_advisor == nullptr || !request_.consent.model || result_.is_out_of_budget ||
            has_asked_again_) {
            return false;
        }
        advise::LlmAdvisor advisor = *request_.llm_advisor;
        advisor.options.failures = failures_of_model(report, result_.attempts);
        if (advisor.options.failures.empty()) {
            return false;
        }
        has_asked_again_ = true;
        listener_.step("telling the language model why its advice failed");
        report = diagnose(current_, &advisor);
        return keep_one_of(report);
    }

    void list_untried(const diagnose::JobReport& report) {
        for (const Recommendation& change : report.advice.recommendations) {
            if (tried_.insert(name_of_change(change)).second) {
                Attempt& attempt = result_.attempts.emplace_back(attempt_at(change, report.diagnosis));
                attempt.reason = obstacle_to(change);
                if (attempt.reason.empty()) {
                    attempt.reason =
                        fmt::format("the budget lacks the {} runs that would test and confirm it", runs_to_go_on());
                } else if (advise::reason_to_leave_out(change, {true, true, true, true}).empty()) {
                    attempt.missing_consent = advise::missing_consent(change, request_.consent);
                }
            }
        }
    }

    /// The pairs that chose the changes flatter them, so only fresh ones count.
    void confirm() {
        result_.tuned = given_.folder;
        if (std::ranges::count(result_.attempts, Outcome::kept, &Attempt::outcome) == 0) {
            return;
        }
        listener_.step("confirming on fresh pairs");
        Trial trial{.name = "",
                    .baseline = {{}, "as given"},
                    .candidate = {{}, "with the patch"},
                    .change_class = current_.change_class,
                    .has_same_results = current_.has_same_results,
                    .is_rewrite = current_.has_rewrite,
                    .baseline_bytes = bytes_in_data_files(given_.traced.profile),
                    .candidate_bytes = bytes_in_data_files(current_.traced.profile)};
        trial.should_stop = [&](std::span<const Pair> pairs) {
            const bool has_ended = test_.has_ended(pairs);
            result_.is_out_of_budget = result_.is_out_of_budget || (!has_ended && !can_afford(2));
            return has_ended || !can_afford(2);
        };
        Protocol protocol = request_.protocol;
        protocol.method = Protocol::Method::sequential;
        if (result_.confirmation.emplace(measure("confirmation", trial, protocol, given_, current_)).verdict ==
            Verdict::faster) {
            result_.tuned = current_.folder;
            result_.patch = patch_between(given_.folder, current_.folder);
        }
    }

    const TuneRequest& request_;
    const diagnose::Diagnoser& diagnoser_;
    JobRunner& runner_;
    Journal& journal_;
    Listener listener_;
    Stopwatch clock_;
    Tuning result_;
    State given_;
    State current_;
    VariantMaker variants_;
    SequentialTest test_;
    std::string root_;
    std::set<std::string> tried_;
    double longest_seconds_ = 0;
    bool has_asked_again_ = false;
};

} // namespace

Tuning tune(const TuneRequest& request, const diagnose::Diagnoser& diagnoser, process::FolderCopy& copy,
            JobRunner& runner, Journal& journal, const Listener& listener) {
    return Tuner(request, diagnoser, copy, runner, journal, listener).run();
}

} // namespace iosage::tune
