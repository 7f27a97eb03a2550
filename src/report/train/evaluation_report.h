#pragma once

#include <string>

#include "app/train/training.h"
#include "report/format.h"

namespace iosage {

/// As text, Markdown or JSON.
std::string render_evaluation(const EvaluationReport& report, Format format, TextStyle style);

} // namespace iosage
