#pragma once

#include "base/json_writer.h"
#include "fleet/stats.h"
#include "fleet/study.h"
#include "report/page.h"

namespace iosage {

/// As text, Markdown or JSON.
std::string render_stats(const fleet::Stats& stats, Format format, TextStyle style);
std::string render_study(const fleet::Clustering& clustering, const fleet::Study& study, Format format,
                         TextStyle style);

/// The parts that the dashboard serves too.
void write_stats_json(JsonWriter& json, const fleet::Stats& stats);
void write_cleaning_json(JsonWriter& json, const std::vector<fleet::CleaningStep>& steps);
void write_tree_json(JsonWriter& json, const fleet::Clustering& clustering);
void write_model_json(JsonWriter& json, const fleet::JobTable& table,
                      const std::optional<fleet::ThroughputModel>& model);

void write_cleaning(Page& page, const std::vector<fleet::CleaningStep>& steps);

} // namespace iosage
