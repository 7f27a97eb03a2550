#pragma once

#include "explore/exploration.h"
#include "render/document.h"

namespace iosage::explore {

/// The scripts of page/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> report_scripts();

/// The exploration's charts below `lead`, and those of its warnings that the lead has not `given`.
std::string render_html(render::Document lead, const std::vector<std::string>& given, const Exploration& exploration);
/// The same, led by the exploration's findings.
std::string render_html(const Exploration& exploration);

} // namespace iosage::explore
