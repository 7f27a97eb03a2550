#pragma once

#include "render/format.h"
#include "tune/tuner.h"

namespace iosage::tune {

/// As text, Markdown or JSON.
std::string render_tuning(const Tuning& tuning, render::Format format, render::TextStyle style);

} // namespace iosage::tune
