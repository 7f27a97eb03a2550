#pragma once

#include "app/explore/compared_runs.h"
#include "report/format.h"

namespace iosage {

/// As text, Markdown, JSON, CSV or HTML.
std::string render_compared_runs(const ComparedRuns& compared, Format format, TextStyle style);

} // namespace iosage
