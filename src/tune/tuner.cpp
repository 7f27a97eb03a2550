#include "tune/tuner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/calendar.h"
#include "base/hash.h"
#include "base/secrets.h"
#include "tune/job_changes.h"

namespace iosage::tune {
namespace {

/// The same change has the same name in whichever round it comes up.
std::string name_of_change(const advise::Recommendation& change) {
    std::string name = change.edits.empty() ? change.summary : "";
    for (const advise::Edit& edit : change.edits) {
        name += fmt::format("{}\n{}\n{}\n", edit.file, edit.key, edit.new_value);
    }
    return name;
}

class Tuner {
public:
    Tuner(const TuneRequest& request, const diagnose::Diagnoser& diagnoser, process::FolderCopy& copy,
          JobRunner& runner, Journal& journal, const Listener& listener)
        : request_(request), diagnoser_(diagnoser), copy_(copy), runner_(runner), journal_(journal),
          listener_(listener), current_(request.folder) {
        // Each trial would otherwise repeat them.
        listener_.warning = [this, tell = listener.warning](const std::string& warning) {
            if (note(warning)) {
                tell(warning);
            }
        };
    }

    Tuning run() {
        result_.command = command_without_secrets(request_.job.description);
        diagnose::JobReport report = diagnose();
        result_.diagnosis = report.diagnosis;
        while (keep_one_of(report)) {
            if (!can_afford(1 + 2 * request_.protocol.runs())) {
                result_.is_out_of_budget = true;
                // These were made for files that have changed since.
                std::erase_if(report.advice.recommendations, [](const auto& change) { return change.is_alternative; });
                break;
            }
            report = diagnose();
        }
        list_untried(report);
        confirm();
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

    [[nodiscard]] Variant variant_of(const advise::JobFolder& folder, std::string description) const {
        return {request_.job.words, std::move(description), overlay_of(request_.folder, folder, copy_)};
    }

    [[nodiscard]] bool has_time_for(std::size_t runs) const {
        return !request_.most_seconds ||
               clock_.seconds() + static_cast<double>(runs) * runner_.seconds_per_run() <= *request_.most_seconds;
    }

    [[nodiscard]] bool can_afford(std::size_t runs) const {
        return runner_.runs() + runs <= request_.most_runs && has_time_for(runs);
    }

    diagnose::JobReport diagnose() {
        listener_.step(kept_ == 0 ? "tracing the job" : "tracing the changed job");
        Variant job = variant_of(current_, "");
        job.timeout_seconds = runner_.rules().timeout_seconds ? std::nullopt : request_.most_seconds;
        JobRun run = runner_.run(job, Side::baseline, true);
        if (kept_class_ != advise::ChangeClass::same_data) {
            run.outputs.unwritten.clear();
        }
        require_sound_baseline(run, true);
        if (!run.profile) {
            throw Error(ErrorKind::io, "", run.warnings.at(0), "see what iosage run says about the same command");
        }
        std::ranges::for_each(run.warnings, listener_.warning);
        longest_seconds_ = std::max(longest_seconds_, run.timed.seconds);
        diagnose::JobReport report = diagnoser_.diagnose(*run.profile, {&current_, request_.llm_advisor});
        if (report.llm_advice && report.llm_advice->outcome == advise::LlmAdvice::Outcome::failed) {
            listener_.warning("no advice from the language model: " + report.llm_advice->cause);
        }
        for (const std::string& warning : report.diagnosis.warnings) {
            note(warning);
        }
        return report;
    }

    [[nodiscard]] std::string obstacle_to(const advise::Recommendation& change) const {
        if (std::string reason = advise::reason_to_leave_out(change, request_.consent); !reason.empty()) {
            return reason;
        }
        if (change.change_class == advise::ChangeClass::other_layout && !runner_.rules().has_own_check()) {
            return "a change of layout needs --check or --check-same, to show that the data is the same";
        }
        return "";
    }

    static Attempt attempt_at(const advise::Recommendation& change, const detect::Diagnosis& diagnosis) {
        const detect::Finding* finding = diagnosis.find(change.finding);
        return finding == nullptr ? Attempt{change, std::nullopt}
                                  : Attempt{change, finding->max_speedup, finding->speedup};
    }

    Validation measure(std::string_view stage, Trial trial, const advise::JobFolder& from,
                       const advise::JobFolder& to) {
        constexpr std::size_t digits = 12;
        const std::string both = patch_between(request_.folder, from) + '\0' + patch_between(request_.folder, to);
        trial.name = fmt::format("{}-{}", stage, sha256(both).substr(0, digits));
        trial.seed = journal_.seed() + result_.attempts.size();
        if (!runner_.rules().timeout_seconds) {
            // A change can hang a job, and one that is this slow has lost anyway.
            trial.candidate.timeout_seconds = 3 * longest_seconds_ + 10;
        }
        Validation validation = validate(trial, request_.protocol, runner_, journal_, listener_);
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

    bool try_change(Attempt attempt, advise::JobFolder changed) {
        const Protocol& protocol = request_.protocol;
        listener_.step("trying: " + attempt.change.summary);
        const auto should_stop = [&](std::span<const Pair> pairs) {
            if (pairs.size() >= fewest_pairs(protocol.confidence) &&
                !can_end_faster(pairs, protocol.pairs, protocol.confidence)) {
                attempt.reason = "it could no longer come out faster";
            } else if (!has_time_for(2 + protocol.runs())) {
                attempt.reason = "the time that is left is needed to confirm";
                result_.is_out_of_budget = true;
            }
            return !attempt.reason.empty();
        };
        const advise::ChangeClass change_class = std::max(kept_class_, attempt.change.change_class);
        const Validation& validation = attempt.validation.emplace(
            measure("trial",
                    {"", variant_of(current_, "without the change"), variant_of(changed, "with the change"),
                     attempt.change.change_class, 0, should_stop, kept_class_},
                    current_, changed));
        const bool is_kept = validation.verdict == Verdict::faster;
        attempt.outcome = is_kept ? Attempt::Outcome::kept : Attempt::Outcome::discarded;
        listener_.step(is_kept ? "kept" : "discarded");
        result_.attempts.push_back(std::move(attempt));
        if (is_kept) {
            current_ = std::move(changed);
            kept_class_ = change_class;
            ++kept_;
        }
        return is_kept;
    }

    bool keep_one_of(const diagnose::JobReport& report) {
        for (const advise::Recommendation& change : report.advice.recommendations) {
            if (tried_.contains(name_of_change(change)) || !obstacle_to(change).empty()) {
                continue;
            }
            if (result_.is_out_of_budget || !can_afford(2 * request_.protocol.runs())) {
                result_.is_out_of_budget = true;
                return false;
            }
            if (auto changed = advise::with_change(current_, change)) {
                tried_.insert(name_of_change(change));
                if (try_change(attempt_at(change, report.diagnosis), std::move(*changed))) {
                    return true;
                }
            }
        }
        return false;
    }

    void list_untried(const diagnose::JobReport& report) {
        for (const advise::Recommendation& change : report.advice.recommendations) {
            if (tried_.insert(name_of_change(change)).second) {
                Attempt& attempt = result_.attempts.emplace_back(attempt_at(change, report.diagnosis));
                attempt.reason = obstacle_to(change);
                if (attempt.reason.empty()) {
                    attempt.reason = result_.is_out_of_budget
                                         ? fmt::format("the budget lacks the {} runs that would test and confirm it",
                                                       2 * request_.protocol.runs())
                                         : "its edits do not fit the files";
                }
            }
        }
    }

    /// The pairs that chose the changes flatter them, so only fresh ones count.
    void confirm() {
        result_.tuned = request_.folder;
        if (kept_ == 0) {
            return;
        }
        listener_.step("confirming on fresh pairs");
        const auto should_stop = [&](std::span<const Pair>) { return !has_time_for(2); };
        const Validation& confirmation =
            result_.confirmation.emplace(measure("confirmation",
                                                 {"", variant_of(request_.folder, "as given"),
                                                  variant_of(current_, "with the patch"), kept_class_, 0, should_stop},
                                                 request_.folder, current_));
        if (confirmation.verdict == Verdict::faster) {
            result_.tuned = current_;
            result_.patch = patch_between(request_.folder, current_);
        }
    }

    const TuneRequest& request_;
    const diagnose::Diagnoser& diagnoser_;
    process::FolderCopy& copy_;
    JobRunner& runner_;
    Journal& journal_;
    Listener listener_;
    Stopwatch clock_;
    Tuning result_;
    advise::JobFolder current_;
    std::size_t kept_ = 0;
    advise::ChangeClass kept_class_ = advise::ChangeClass::same_data;
    std::set<std::string> tried_;
    double longest_seconds_ = 0;
};

} // namespace

Tuning tune(const TuneRequest& request, const diagnose::Diagnoser& diagnoser, process::FolderCopy& copy,
            JobRunner& runner, Journal& journal, const Listener& listener) {
    return Tuner(request, diagnoser, copy, runner, journal, listener).run();
}

} // namespace iosage::tune
