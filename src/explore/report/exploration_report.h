#pragma once

#include "explore/exploration.h"
#include "render/document.h"

namespace iosage::explore {

/// In any format but JSON lines. Text and Markdown show only the views named in `page_views`.
std::string render_exploration(const Exploration& exploration, render::Format format, render::TextStyle style,
                               const std::vector<std::string>& page_views);

void write_exploration_title(render::Document& page, const Exploration& exploration);
/// Or a line that says why there are none.
void write_exploration_findings(render::Document& page, const Exploration& exploration);
void write_exploration_page(render::Document& page, const Exploration& exploration,
                            const std::vector<std::string>& views);
std::string exploration_json(const Exploration& exploration);
std::string exploration_csv(const Exploration& exploration);
/// The bytes of a database file.
std::string exploration_sqlite(const Exploration& exploration);

} // namespace iosage::explore
