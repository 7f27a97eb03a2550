#pragma once

#include "app/search_export.h"
#include "report/format.h"

namespace iosage {

/// As text or JSON.
std::string render_search_export(const SearchExport& result, Format format, TextStyle style);

} // namespace iosage
