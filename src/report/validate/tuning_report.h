#pragma once

#include "app/validate/tuner.h"
#include "report/format.h"

namespace iosage {

/// As text, Markdown or JSON.
std::string render_tuning(const Tuning& tuning, Format format, TextStyle style);

} // namespace iosage
