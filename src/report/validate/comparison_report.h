#pragma once

#include "report/format.h"
#include "validate/comparison.h"

namespace iosage {

/// As text, Markdown or JSON.
std::string render_comparison(const Comparison& comparison, Format format, TextStyle style);

} // namespace iosage
