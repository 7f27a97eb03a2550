#pragma once

#include "base/knowledge_files.h"
#include "detect/feature_set.h"
#include "train/labelled_run.h"

namespace iosage::train {

struct DataRequest {
    /// Label files, feature tables, or folders with a labels.csv.
    std::vector<std::string> labelled;
    /// Production logs or folders of them, to be labelled by rules.
    std::vector<std::string> weak;
    std::string label_map;
};

struct TrainingData {
    std::vector<LabelledRun> runs;
    /// What was left out, and why.
    std::vector<std::string> notes;

    [[nodiscard]] RunList all() const;
    [[nodiscard]] RunList without(Part part) const;
};

/// A labelled log that cannot be read is an error; a production log is just left out.
/// `weak_share` is the earliest part of the production logs to keep.
TrainingData load_training_data(const DataRequest& request, const std::vector<std::string>& patterns,
                                detect::FeatureSet set, double weak_share, const KnowledgeFiles& knowledge,
                                unsigned threads);

/// With `as_by_darshan`, without the calls that Darshan would have missed.
detect::Observation observe_log(const std::string& path, bool as_by_darshan, detect::FeatureSet set);

} // namespace iosage::train
