#pragma once

#include "base/document.h"
#include "base/json_writer.h"
#include "support/ml/forest.h"

/// A tree is a nested list: a leaf is [output, cover], and a split is
/// [feature, threshold, 1 if a missing value goes below, cover, tree below, tree above].
namespace iosage::ml {

void write_forest(JsonWriter& json, const Forest& forest);
Forest read_forest(const Node& trees, std::size_t feature_count);

} // namespace iosage::ml
