#pragma once

#include "base/json_writer.h"
#include "fleet/scan/fleet_scan.h"
#include "fleet/stats.h"
#include "fleet/study.h"
#include "render/document.h"
#include "render/format.h"
#include "render/table_writer.h"

namespace iosage::fleet {

struct FleetStudy {
    const Clustering& clustering;
    const Study& study;
    CauseTitles titles;
};

/// As text, Markdown or JSON.
std::string render_stats(const Stats& stats, render::Format format, render::TextStyle style);
std::string render_study(const FleetStudy& result, render::Format format, render::TextStyle style);

/// The parts that the dashboard serves too.
void write_stats_json(JsonWriter& json, const Stats& stats);
void write_cleaning_json(JsonWriter& json, const std::vector<CleaningStep>& steps);
void write_tree_json(JsonWriter& json, const Clustering& clustering);
void write_model_json(JsonWriter& json, const JobTable& table, const std::optional<ThroughputModel>& model);

void write_study_json(JsonWriter& json, const FleetStudy& result);
void write_cleaning(render::Document& page, const std::vector<CleaningStep>& steps);

/// "0.42", "1,310".
std::string format_hours(double amount);
/// "420 (210 to 546)", in rank-hours.
std::string format_saving(const Usage& usage);

struct ScanSummary {
    std::string store;
    std::string model;
    std::size_t ranks = 1;
    ScanCounts counts{};
    double seconds = 0;
};

/// As text or JSON.
std::string render_scan(const ScanSummary& summary, render::Format format, render::TextStyle style);

/// The columns of `jobs`, and then the seconds at stake for each of these patterns.
class JobExport {
public:
    JobExport(std::vector<std::string> patterns, const Aliases& aliases)
        : patterns_(std::move(patterns)), aliases_(aliases) {}

    [[nodiscard]] std::vector<render::Column> columns() const;
    /// From a row of `fleet::job_column_list()`.
    [[nodiscard]] sqlite::Row row(sqlite::Row job) const;

private:
    std::vector<std::string> patterns_;
    const Aliases& aliases_;
};

/// A row for each clustered job: its names, its node and cluster, its throughput and its features.
void write_clustered_jobs(OutputFile& out, render::Format format, const Clustering& clustering,
                          std::optional<float> epsilon);

} // namespace iosage::fleet
