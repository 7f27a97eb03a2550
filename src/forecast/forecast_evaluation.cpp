#include "forecast/forecast_evaluation.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.h"

namespace iosage::forecast {
namespace {

struct Plan {
    std::vector<Situation> situations;
    /// Empty for a split, and for a stored model.
    std::vector<const ForecastRun*> training;
};

bool trains(Situation situation, const formats::RunLabel& run, const formats::RunLabel& test) {
    const bool is_same_application = run.application == test.application;
    switch (situation) {
    case Situation::only:
        return is_same_application && run.case_name == test.case_name;
    case Situation::app:
        return is_same_application;
    case Situation::held_out:
        return !is_same_application;
    default:
        return situation == Situation::all;
    }
}

std::vector<const ForecastRun*> training_runs(const std::vector<ForecastRun>& runs, const ForecastRun& test,
                                              Situation situation) {
    std::vector<const ForecastRun*> training;
    for (const ForecastRun& run : runs) {
        if (&run != &test && trains(situation, run.label, test.label)) {
            training.push_back(&run);
        }
    }
    return training;
}

Runs calls_of(const std::vector<const ForecastRun*>& runs) {
    Runs calls(runs.size());
    std::ranges::transform(runs, calls.begin(), [](const ForecastRun* run) { return &run->run; });
    return calls;
}

/// One test run in all its situations.
class RunScorer {
public:
    RunScorer(const std::vector<ForecastRun>& runs, const ForecastRun& test, const ForecastEvaluationRequest& request)
        : test_(test), request_(request), history_(request.settings.history.value_or(longest_history)),
          bursts_(request.settings.bursts) {
        if (request.model) {
            plans_.push_back({{Situation::model}, {}});
            return;
        }
        for (const Situation situation : request.situations) {
            add_plan(situation, training_runs(runs, test, situation));
        }
        // One window for all situations, so that they are scored on the same rows.
        const Runs same_case = calls_of(training_runs(runs, test, Situation::only));
        if (!bursts_.window) {
            bursts_.window = suitable_window(same_case.empty() ? Runs{&test.run} : same_case);
        }
    }

    [[nodiscard]] bool has_trials() const { return !plans_.empty(); }

    [[nodiscard]] ForecastTest run() const {
        ForecastTest result{test_.path, test_.label, test_.run.size(), test_.run.streams.size(),
                            to_seconds(test_.run.duration())};
        run_in_order(plans_.size(), request_.threads, [&](std::size_t index) -> Completion {
            return [&result, done = trial(plans_[index])] { result.trials.push_back(done); };
        });
        with_call_model(plans_[0], [&](const CallModel& model, const Run& test) {
            result.histories = sweep_history(model, test, request_.threads);
        });
        return result;
    }

private:
    void add_plan(Situation situation, std::vector<const ForecastRun*> training) {
        if (training.empty() && situation != Situation::only) {
            return;
        }
        const auto same = std::ranges::find(plans_, training, &Plan::training);
        if (same == plans_.end()) {
            plans_.push_back({{situation}, std::move(training)});
        } else {
            same->situations.push_back(situation);
        }
    }

    /// The gap grows with the history, and must leave a short run something to score.
    [[nodiscard]] std::size_t history_for_split() const {
        std::size_t longest = 0;
        for (const CallStream& stream : test_.run.streams) {
            longest = std::max(longest, stream.calls.size());
        }
        return request_.settings.history.value_or(std::clamp<std::size_t>(longest / 16, 1, history_));
    }

    void with_call_model(const Plan& plan, const std::function<void(const CallModel&, const Run&)>& use) const {
        if (request_.model) {
            use(request_.model->calls, test_.run);
        } else if (!plan.training.empty()) {
            use(fit_calls(calls_of(plan.training), history_), test_.run);
        } else {
            const std::size_t history = history_for_split();
            const SplitRun halves = split_by_calls(test_.run, history, longest_horizon);
            const bool can_train = !halves.training.streams.empty();
            use(fit_calls({&halves.training}, history), can_train ? halves.test : halves.training);
        }
    }

    [[nodiscard]] BurstScores burst_scores(const Plan& plan) const {
        const auto score = [&](const BurstModel& model, const Run& test) {
            return score_bursts(model, test, request_.within_windows);
        };
        if (request_.model) {
            return score(request_.model->bursts, test_.run);
        }
        if (!plan.training.empty()) {
            return score(fit_bursts(calls_of(plan.training), bursts_), test_.run);
        }
        const Nanoseconds window = bursts_.window.value_or(1);
        const SplitRun halves = split_at(test_.run, (test_.run.duration() / window + 1) / 2 * window);
        return score(fit_bursts({&halves.training}, bursts_), halves.test);
    }

    [[nodiscard]] ForecastTrial trial(const Plan& plan) const {
        ForecastTrial result{plan.situations, {}, plan.training.empty() && !request_.model, {}, burst_scores(plan)};
        for (const ForecastRun* run : plan.training) {
            result.training_runs.push_back(run->label.text());
        }
        with_call_model(plan,
                        [&](const CallModel& model, const Run& test) { result.calls = score_calls(model, test); });
        return result;
    }

    const ForecastRun& test_;
    const ForecastEvaluationRequest& request_;
    std::size_t history_;
    BurstSettings bursts_;
    std::vector<Plan> plans_;
};

} // namespace

ForecastEvaluation evaluate_forecasts(const ForecastRuns& study, const ForecastEvaluationRequest& request,
                                      const std::function<void(std::size_t done, std::size_t total)>& progress) {
    const std::vector<ForecastRun>& runs = study.runs;
    std::vector<const ForecastRun*> tests;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        if (request.model || index + 1 == runs.size() ||
            !trains(Situation::only, runs[index + 1].label, runs[index].label)) {
            tests.push_back(&runs[index]);
        }
    }
    ForecastEvaluation evaluation{{}, study.warnings};
    for (std::size_t index = 0; index < tests.size(); ++index) {
        progress(index, tests.size());
        if (const RunScorer scorer(runs, *tests[index], request); scorer.has_trials()) {
            evaluation.tests.push_back(scorer.run());
        } else {
            evaluation.warnings.push_back(
                fmt::format("{}: not tested, as these situations leave no run to train on", tests[index]->path));
        }
    }
    if (evaluation.tests.empty()) {
        throw Error(ErrorKind::not_found, "", "these situations leave no run to train on",
                    "name more runs, or use --situations only, which splits a single one");
    }
    return evaluation;
}

} // namespace iosage::forecast
