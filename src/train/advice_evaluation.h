#pragma once

#include "train/training.h"

namespace iosage::train {

struct TokenPrices {
    /// Dollars per million.
    double input = 0;
    double output = 0;
};

struct AdviceRequest {
    std::vector<std::string> scenarios;
    /// Without a model, only the offline advice is scored.
    std::optional<llm::LlmOptions> llm;
    /// Empty for all.
    std::vector<std::string> conditions;
    std::optional<TokenPrices> prices;
};

struct ScenarioResult {
    std::string name;
    bool wants_change = false;
    std::size_t changes = 0;
    /// Of the helpful change, from 1.
    std::optional<std::size_t> place;
    /// The model gave no answer, which earns nothing even where silence is right.
    bool failed = false;

    [[nodiscard]] bool is_right() const { return !failed && (wants_change ? place == 1U : changes == 0); }
};

/// One way of advising, scored. A run on which the model failed counts only among the failures.
struct ConditionScore {
    std::string name;
    std::size_t healthy_runs = 0;
    std::size_t healthy_changed = 0;
    /// Per run with advice, the share that names a true pattern; then the mean.
    std::optional<double> precision;
    std::size_t advised_runs = 0;
    std::vector<ScenarioResult> scenarios;

    std::size_t calls = 0;
    std::size_t cached_calls = 0;
    std::size_t failures = 0;
    std::string first_failure;
    std::size_t dropped = 0;
    std::size_t doubted = 0;
    llm::TokenUse tokens;
};

struct AdviceScores {
    std::string detector;
    bool is_out_of_fold = false;
    std::string model;
    std::size_t runs = 0;
    std::vector<ConditionScore> conditions;
};

/// With a recipe, each labelled run is diagnosed by a model that was trained without its group.
AdviceScores evaluate_advice(const EvaluationRequest& request, const AdviceRequest& advice, const Settings& settings,
                             const std::function<void(std::size_t, std::size_t)>& on_progress);

} // namespace iosage::train
