#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/ml/confusion.h"
#include "train/labelled_run.h"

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

} // namespace iosage::train
