#pragma once

#include <functional>

#include "detect/detector.h"
#include "support/ml/confusion.h"
#include "train/recipe.h"
#include "train/splits.h"

namespace iosage::train {

/// A detector's probabilities for a run, by label. One that the run cannot show is not listed.
struct Prediction {
    const LabelledRun* run = nullptr;
    std::map<std::string, double, std::less<>> probabilities;
};

struct Mistake {
    std::string run;
    std::string pattern;
    bool is_false_alarm = false;
    std::optional<double> probability;
};

/// How one set of predictions fares at one threshold.
struct Scores {
    std::vector<ml::Confusion> by_pattern;
    ml::Confusion patterns;
    /// The patterns and "healthy", which has a model of its own. Empty without one.
    std::optional<ml::Confusion> with_healthy_model;
    /// The patterns and "healthy", which is predicted when none of them is.
    ml::Confusion as_gate;
    std::map<std::string, ml::Confusion> by_family;
    std::size_t runs = 0;
    std::size_t healthy_runs = 0;
    std::size_t healthy_flagged = 0;
    std::vector<Mistake> mistakes;
};

Scores score(const std::vector<Prediction>& predictions, const std::vector<std::string>& patterns, double threshold);

/// One list of predictions per seed.
using Trials = std::vector<std::vector<Prediction>>;

std::vector<Prediction> predict(const detect::Detector& detector, const RunList& runs,
                                const std::vector<std::string>& patterns);

/// Trains on each fold with each of the recipe's seeds, and predicts the runs left out.
/// `on_progress` gets the models trained and their total.
Trials cross_validate(const Recipe& recipe, const RunList& runs, SplitKind split, std::size_t fold_count,
                      unsigned threads, const std::function<void(std::size_t, std::size_t)>& on_progress);

struct PatternScore {
    std::string name;
    /// Per seed, on average.
    ml::Confusion confusion;
};

/// Scores averaged over seeds.
struct Evaluation {
    /// What was changed from the recipe for this result, in a sweep.
    std::vector<std::pair<std::string, std::string>> settings;
    double threshold = 0;
    std::size_t seeds = 0;
    std::size_t runs = 0;
    /// Over the patterns, and over "healthy" too if that has a model.
    std::optional<double> micro_f1;
    std::optional<double> micro_f1_deviation;
    std::size_t label_count = 0;
    ml::Confusion patterns_only;
    /// At the default gate, with "healthy" predicted when no pattern is.
    std::optional<double> gate_micro_f1;
    std::size_t healthy_runs = 0;
    double healthy_flagged = 0;
    std::vector<PatternScore> by_pattern;
    std::vector<PatternScore> by_family;
    /// Of the first seed.
    std::vector<Mistake> mistakes;
};

Evaluation summarise(const Trials& trials, const std::vector<std::string>& patterns, double threshold);

} // namespace iosage::train
