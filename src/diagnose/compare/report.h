#pragma once

#include "diagnose/compare/comparison.h"
#include "render/format.h"

namespace iosage::diagnose {

/// As text, Markdown or JSON.
std::string render_comparison(const Comparison& comparison, render::Format format, render::TextStyle style);

} // namespace iosage::diagnose
