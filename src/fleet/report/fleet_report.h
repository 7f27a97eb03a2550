#pragma once

#include "base/json_writer.h"
#include "fleet/stats.h"
#include "fleet/study.h"
#include "render/document.h"

namespace iosage::fleet {

/// As text, Markdown or JSON.
std::string render_stats(const Stats& stats, render::Format format, render::TextStyle style);
std::string render_study(const Clustering& clustering, const Study& study, render::Format format,
                         render::TextStyle style);

/// The parts that the dashboard serves too.
void write_stats_json(JsonWriter& json, const Stats& stats);
void write_cleaning_json(JsonWriter& json, const std::vector<CleaningStep>& steps);
void write_tree_json(JsonWriter& json, const Clustering& clustering);
void write_model_json(JsonWriter& json, const JobTable& table, const std::optional<ThroughputModel>& model);

struct FleetStudy {
    const Clustering& clustering;
    const Study& study;
};

void write_study_json(JsonWriter& json, const FleetStudy& result);
void write_cleaning(render::Document& page, const std::vector<CleaningStep>& steps);

} // namespace iosage::fleet
