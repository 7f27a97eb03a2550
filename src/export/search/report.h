#pragma once

#include "export/search/search_export.h"
#include "render/format.h"

namespace iosage::search {

/// As text or JSON.
std::string render_search_export(const SearchExport& result, render::Format format, render::TextStyle style);

} // namespace iosage::search
