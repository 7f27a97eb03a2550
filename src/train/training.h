#pragma once

#include <functional>

#include "diagnose/diagnoser.h"
#include "train/evaluation.h"
#include "train/training_data.h"

namespace iosage::train {

struct TrainingRequest {
    /// A built-in recipe's name, or a file. Evaluating without one scores a finished detector.
    std::string recipe;
    DataRequest data;
    /// Each "NAME=VALUE".
    std::vector<std::string> overrides;
    std::vector<int> seeds;
};

/// The named recipe with the request's changes.
Recipe prepare_recipe(const TrainingRequest& request, const KnowledgeFiles& knowledge);
/// The requested runs, or else the recipe's own.
TrainingData data_for(const Recipe& recipe, DataRequest request, const KnowledgeFiles& knowledge, unsigned threads);

struct TrainingResult {
    detect::DetectorModel model;
    std::size_t trusted_runs = 0;
    std::size_t weak_runs = 0;
    std::vector<std::string> notes;
};

/// Trains with the first seed, on all runs but those that the data marks as test.
TrainingResult train(const TrainingRequest& request, const Settings& settings);

struct EvaluationRequest {
    TrainingRequest training;
    advise::DetectorKind detector = advise::DetectorKind::model;
    /// By default the data's own, if it has one, and else folds by group.
    std::optional<SplitKind> split;
    std::size_t folds = 5;
    /// Leave the test runs out altogether, as when choosing parameters.
    bool only_training_runs = false;
    /// Each "NAME=VALUE,VALUE,..."; every combination is scored.
    std::vector<std::string> sweeps;
};

struct EvaluationReport {
    std::string detector;
    /// Empty if a finished detector was scored.
    std::optional<SplitKind> split;
    /// One, or one per combination of a sweep.
    std::vector<Evaluation> results;
    std::vector<std::string> notes;
};

/// `on_progress` gets the steps done and their total.
EvaluationReport evaluate(const EvaluationRequest& request, const Settings& settings,
                          const std::function<void(std::size_t, std::size_t)>& on_progress);

} // namespace iosage::train
