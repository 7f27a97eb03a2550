#pragma once

#include <string>

#include "render/format.h"
#include "train/advice_evaluation.h"

namespace iosage::train {

/// As text, Markdown or JSON.
std::string render_advice_scores(const AdviceScores& scores, render::Format format, render::TextStyle style);

} // namespace iosage::train
