#include "train/advice_evaluation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>

#include "base/parallel.h"
#include "base/statistics.h"
#include "train/scenario.h"
#include "train/trainer.h"

namespace iosage::train {
namespace {

struct LlmCondition {
    std::string_view name;
    advise::PromptOptions prompt;
};

constexpr std::array<LlmCondition, 4> llm_conditions{{{"gated", {}},
                                                      {"alone", {.gate = advise::Gate::none}},
                                                      {"all-patterns", {.gate = advise::Gate::all_asserted}},
                                                      {"no-file-evidence", {.with_file_evidence = false}}}};

/// A labelled run or a scenario, with the detector that judges it.
struct Case {
    const LabelledRun* run = nullptr;
    const Scenario* scenario = nullptr;
    const detect::Detector* detector = nullptr;
};

std::vector<LlmCondition> chosen_conditions(const AdviceRequest& advice) {
    if (!advice.llm && !advice.conditions.empty()) {
        throw usage_error("--conditions concerns a language model, and none is asked", "add --llm");
    }
    std::vector<LlmCondition> chosen;
    for (const std::string& name : advice.conditions) {
        const auto* const found = std::ranges::find(llm_conditions, name, &LlmCondition::name);
        if (found == llm_conditions.end()) {
            throw usage_error(fmt::format("--conditions cannot be \"{}\"", name),
                              "use gated, alone, all-patterns or no-file-evidence");
        }
        chosen.push_back(*found);
    }
    return advice.llm && chosen.empty() ? std::vector(llm_conditions.begin(), llm_conditions.end()) : chosen;
}

template <class Number> void add(std::optional<Number>& sum, std::optional<Number> part) {
    sum = part ? sum.value_or(0) + *part : sum;
}

class Tally {
public:
    explicit Tally(std::string_view name) { score_.name = name; }

    void count(const Case& one, const diagnose::JobReport& report) {
        std::vector<advise::Recommendation> changes = report.advice.recommendations;
        bool failed = false;
        if (report.llm_advice) {
            std::erase_if(changes, [](const advise::Recommendation& entry) {
                return entry.source != advise::AdviceSource::model;
            });
            failed = count_call(*report.llm_advice, changes);
        }
        if (one.scenario != nullptr) {
            const auto helpful = std::ranges::find_if(
                changes, [&](const advise::Recommendation& entry) { return one.scenario->is_helpful(entry); });
            const auto place = static_cast<std::size_t>(helpful - changes.begin()) + 1;
            score_.scenarios.push_back({one.scenario->name, !one.scenario->helpful_words.empty(), changes.size(),
                                        helpful == changes.end() ? std::nullopt : std::optional(place), failed});
        } else if (!failed) {
            count_run(*one.run, report.diagnosis, changes);
        }
    }

    ConditionScore finish(const std::optional<TokenPrices>& prices) {
        score_.precision = mean(precisions_);
        score_.advised_runs = precisions_.size();
        llm::TokenUse& tokens = score_.tokens;
        if (prices && !tokens.cost_dollars && tokens.input && tokens.output) {
            tokens.cost_dollars = (static_cast<double>(*tokens.input) * prices->input +
                                   static_cast<double>(*tokens.output) * prices->output) /
                                  1e6;
        }
        return score_;
    }

private:
    /// Returns whether the call failed.
    bool count_call(const advise::LlmAdvice& llm_advice, const std::vector<advise::Recommendation>& changes) {
        const bool failed = llm_advice.outcome == advise::LlmAdvice::Outcome::failed;
        score_.calls += llm_advice.outcome == advise::LlmAdvice::Outcome::not_asked ? 0U : 1U;
        score_.cached_calls += llm_advice.from_cache ? 1U : 0U;
        if (failed && score_.failures++ == 0) {
            score_.first_failure = llm_advice.cause;
        }
        score_.dropped += llm_advice.dropped.size();
        score_.doubted += static_cast<std::size_t>(
            std::ranges::count_if(changes, [](const advise::Recommendation& entry) { return !entry.doubts.empty(); }));
        add(score_.tokens.input, llm_advice.tokens.input);
        add(score_.tokens.output, llm_advice.tokens.output);
        add(score_.tokens.cost_dollars, llm_advice.tokens.cost_dollars);
        return failed;
    }

    void count_run(const LabelledRun& run, const detect::Diagnosis& diagnosis,
                   const std::vector<advise::Recommendation>& changes) {
        if (is_healthy(run, diagnosis)) {
            ++score_.healthy_runs;
            score_.healthy_changed += changes.empty() ? 0U : 1U;
        }
        double judged = 0;
        double right = 0;
        for (const advise::Recommendation& entry : changes) {
            const auto finding = std::ranges::find(diagnosis.findings, entry.finding, &detect::Finding::id);
            if (const auto label =
                    run.label(finding == diagnosis.findings.end() ? entry.finding : finding->pattern.value_or(""))) {
                judged += 1;
                right += *label ? 1 : 0;
            }
        }
        if (judged > 0) {
            precisions_.push_back(right / judged);
        }
    }

    static bool is_healthy(const LabelledRun& run, const detect::Diagnosis& diagnosis) {
        return run.label(detect::healthy_label)
            .value_or(std::ranges::all_of(diagnosis.patterns, [&](const detect::PatternVerdict& pattern) {
                return run.label(pattern.name) == false;
            }));
    }

    ConditionScore score_;
    std::vector<double> precisions_;
};

/// The cases and what they point into.
struct TrialInputs {
    TrainingData data;
    std::vector<Scenario> scenarios;
    std::list<detect::Detector> detectors;
    std::vector<Case> cases;
};

void add_runs(TrialInputs& inputs, const EvaluationRequest& request, const diagnose::Diagnoser& diagnoser,
              unsigned threads) {
    const TrainingRequest& training = request.training;
    if (training.recipe.empty()) {
        inputs.data = load_training_data(training.data, detect::pattern_names(diagnoser.cards()),
                                         detect::FeatureSet::behaviour, 1, diagnoser.knowledge(), threads);
        for (const LabelledRun* run : inputs.data.without(Part::train)) {
            inputs.cases.push_back({run, nullptr, nullptr});
        }
        return;
    }
    const Recipe recipe = prepare_recipe(training, diagnoser.knowledge());
    inputs.data = data_for(recipe, training.data, diagnoser.knowledge(), threads);
    for (const Fold& fold :
         make_folds(inputs.data.all(), request.split.value_or(SplitKind::group), request.folds, recipe.seeds[0])) {
        const detect::Detector& detector =
            inputs.detectors.emplace_back(train_model(recipe, fold.train, recipe.seeds[0], threads));
        for (const LabelledRun* run : fold.test) {
            inputs.cases.push_back({run, nullptr, &detector});
        }
    }
}

void gather(TrialInputs& inputs, const EvaluationRequest& request, const AdviceRequest& advice,
            const diagnose::Diagnoser& diagnoser, unsigned threads) {
    for (const std::string& folder : advice.scenarios) {
        std::ranges::move(load_scenarios(folder), std::back_inserter(inputs.scenarios));
    }
    if (!request.training.recipe.empty() || !request.training.data.labelled.empty()) {
        add_runs(inputs, request, diagnoser, threads);
    }
    for (const Case& one : inputs.cases) {
        if (one.run->path.empty()) {
            throw usage_error("advice needs each run's log, and a feature table has none",
                              "give --data a folder with logs and a labels.csv");
        }
    }
    for (const Scenario& scenario : inputs.scenarios) {
        inputs.cases.push_back({nullptr, &scenario, nullptr});
    }
    if (inputs.cases.empty()) {
        throw usage_error("there is nothing to score", "give --data with labelled runs, or --scenarios, or both");
    }
}

} // namespace

AdviceScores evaluate_advice(const EvaluationRequest& request, const AdviceRequest& advice, const Settings& settings,
                             const std::function<void(std::size_t, std::size_t)>& on_progress) {
    const std::vector<LlmCondition> conditions = chosen_conditions(advice);
    const unsigned threads = settings.threads.value_or(0);
    const diagnose::Diagnoser diagnoser(settings, request.detector);
    const std::optional client = advice.llm ? std::optional(diagnoser.llm_client(*advice.llm)) : std::nullopt;
    if (const std::optional<Error> obstacle = client ? client->obstacle() : std::nullopt) {
        throw Error(*obstacle);
    }
    TrialInputs inputs;
    gather(inputs, request, advice, diagnoser, threads);
    const std::vector<Case>& cases = inputs.cases;

    AdviceScores scores{.detector =
                            inputs.detectors.empty() ? diagnoser.detector().name() : inputs.detectors.front().name(),
                        .is_out_of_fold = !inputs.detectors.empty(),
                        .runs = cases.size() - inputs.scenarios.size()};
    std::size_t done = 0;
    const auto score = [&](std::string_view name, const advise::LlmAdvisor* llm_advisor) {
        Tally tally(name);
        run_in_order(cases.size(), threads, [&](std::size_t index) -> Completion {
            const Case& one = cases[index];
            const diagnose::DiagnosisOptions diagnosis_options{
                one.scenario == nullptr ? nullptr : &one.scenario->folder, llm_advisor, nullptr, one.detector};
            return [&, index,
                    report = diagnoser.diagnose(one.scenario == nullptr ? one.run->path : one.scenario->log,
                                                diagnosis_options)] {
                tally.count(cases[index], report);
                scores.model =
                    report.llm_advice && !report.llm_advice->model.empty() ? report.llm_advice->model : scores.model;
                on_progress(++done, cases.size() * (1 + conditions.size()));
            };
        });
        scores.conditions.push_back(tally.finish(advice.prices));
    };
    score("offline", nullptr);
    for (std::size_t index = 0; client && index < conditions.size(); ++index) {
        const advise::LlmAdvisor advisor{*client, conditions[index].prompt};
        score(conditions[index].name, &advisor);
    }
    return scores;
}

} // namespace iosage::train
