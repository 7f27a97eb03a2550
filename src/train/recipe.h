#pragma once

#include "base/knowledge_files.h"
#include "detect/feature_set.h"
#include "support/ml/booster.h"

namespace iosage::train {

struct PatternRecipe {
    std::string name;
    std::vector<detect::ClassifierInput> inputs;
};

/// How to train a model and score it. docs/training.md describes the file.
struct Recipe {
    std::string name;
    detect::FeatureSet feature_set = detect::FeatureSet::behaviour;
    /// The labelled runs to use when none are named; may be empty.
    std::vector<std::string> data;
    double threshold = 0.5;
    std::vector<int> seeds{1};
    std::vector<PatternRecipe> patterns;
    /// Each run with a pattern also yields a miniature and a diluted variant without it.
    bool learns_from_counterexamples = false;

    ml::BoostingSettings boosting;
    /// Positives are weighted by negatives / positives, up to this.
    double most_positive_weight = 1;
    double trusted_weight = 1;
    double weak_weight = 0.01;
    /// The earliest part of the production logs that is used.
    double weak_share = 1;

    /// Without "healthy".
    [[nodiscard]] std::vector<std::string> pattern_names() const;
    /// Changes `trees`, `weak_weight`, `trusted_weight`, `most_positive_weight` or one of XGBoost's parameters.
    void set(const std::string& parameter, const std::string& value);
};

/// A built-in recipe by its name, or a TOML file.
Recipe load_recipe(const std::string& name_or_path, const KnowledgeFiles& knowledge);

} // namespace iosage::train
