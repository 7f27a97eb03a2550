#pragma once

#include "base/json_writer.h"
#include "explore/exploration.h"
#include "render/document.h"

namespace iosage::explore {

/// The scripts of page/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> report_scripts();

/// The exploration's charts below `lead`, and those of its warnings that the lead has not `given`.
std::string render_html(render::Document lead, const std::vector<std::string>& given, const Exploration& exploration);
/// The same, led by the exploration's findings.
std::string render_html(const Exploration& exploration);

/// The fields "workload", "overlap", "heat", "phases", "balance" and "targets". They take less than 650 KB.
void write_chart_data(JsonWriter& json, const Exploration& exploration);

/// The fields "isCut", "views" and "texts", with the costliest share of the rows of each view and drill-down.
void write_table_data(JsonWriter& json, const Exploration& exploration, double share_kept);

} // namespace iosage::explore
