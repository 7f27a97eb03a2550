#pragma once

#include "render/format.h"
#include "train/advice_evaluation.h"

namespace iosage::train {

/// Each as text, Markdown or JSON.
std::string render_evaluation(const EvaluationReport& report, render::Format format, render::TextStyle style);
std::string render_advice_scores(const AdviceScores& scores, render::Format format, render::TextStyle style);

} // namespace iosage::train
