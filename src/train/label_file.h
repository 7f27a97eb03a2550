#pragma once

#include "detect/feature_set.h"
#include "train/label_map.h"

namespace iosage::train {

/// Reads labelled runs from a CSV table, from a JSON object of names and label lists, or from a folder's
/// labels.csv. Runs that name a log get its path and no observation yet; in a feature table, the columns
/// of `feature_set` become the observation.
std::vector<LabelledRun> read_label_file(const std::string& path, const LabelMap& map, detect::FeatureSet feature_set);

} // namespace iosage::train
