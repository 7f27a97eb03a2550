#pragma once

#include "base/csv_reader.h"
#include "detect/behaviour.h"
#include "detect/feature_set.h"
#include "train/label_map.h"

namespace iosage::train {

/// Reads labelled runs from a CSV table, from a JSON object of names and label lists, or from a folder's
/// labels.csv. Runs that name a log get its path and no observation yet; in a feature table, the columns
/// of `feature_set` become the observation.
std::vector<LabelledRun> read_label_file(const std::string& path, const LabelMap& map, detect::FeatureSet feature_set);

/// A job's behaviour as cells of a table, from which any feature can be computed without its log.
std::vector<std::string> behaviour_columns();
std::vector<std::string> behaviour_cells(const detect::Behaviour& behaviour);

bool has_behaviour_columns(const CsvReader& table);
/// Throws if a column is missing.
detect::Behaviour read_behaviour(const CsvReader& table, const CsvRow& row);

} // namespace iosage::train
