#pragma once

#include <string>

#include "render/format.h"
#include "train/training.h"

namespace iosage::train {

/// As text, Markdown or JSON.
std::string render_evaluation(const EvaluationReport& report, render::Format format, render::TextStyle style);

} // namespace iosage::train
