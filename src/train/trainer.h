#pragma once

#include "detect/model.h"
#include "train/labelled_run.h"
#include "train/recipe.h"

namespace iosage::train {

/// Fits one classifier per pattern of the recipe. The result does not depend on `threads`.
detect::DetectorModel train_model(const Recipe& recipe, const RunList& runs, int seed, unsigned threads);

} // namespace iosage::train
