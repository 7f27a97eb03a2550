#pragma once

#include "explore/compared_runs.h"
#include "render/format.h"

namespace iosage::explore {

/// As text, Markdown, JSON, CSV or HTML.
std::string render_compared_runs(const ComparedRuns& compared, render::Format format, render::TextStyle style);

} // namespace iosage::explore
