#pragma once

#include <string>

#include "app/train/advice_evaluation.h"
#include "report/format.h"

namespace iosage {

/// As text, Markdown or JSON.
std::string render_advice_scores(const AdviceScores& scores, Format format, TextStyle style);

} // namespace iosage
