#pragma once

#include <array>

#include "export/documents.h"
#include "export/search/loader.h"
#include "formats/inputs/study_runs.h"
#include "render/format.h"

namespace iosage::search {

struct DashboardRequest {
    Server server;
    std::string base_id;
    std::string space;
    std::string tenant;
};

struct SearchRequest {
    Server server;
    /// For a single run; if empty, each run's session names its index.
    std::string index{};
    bool replace = false;
    LoadLimits limits{};
    std::optional<DashboardRequest> dashboards{};
    /// Told now and then how many documents of all runs have been read.
    std::function<void(std::size_t)> on_progress{};
};

using CountsByKind = std::array<std::uint64_t, exporting::document_kind_names.size()>;

struct IndexCounts {
    CountsByKind by_kind{};
    /// With those that someone else put there.
    std::uint64_t total = 0;
};

struct RunLoad {
    std::string source;
    formats::RunLabel label;
    std::string index;
    CountsByKind sent{};
    /// Empty if the load did not get that far.
    std::optional<IndexCounts> counted{};
    BulkCounts bulk{};
    /// The index holds exactly what was sent.
    bool is_complete = false;
    double seconds = 0;
    std::string dashboard{};
    std::vector<std::string> warnings{};
    std::optional<Error> error{};
};

struct SearchExport {
    std::string server;
    std::vector<RunLoad> runs;
    /// The signal that cut the work short, or 0.
    int signal = 0;
};

std::uint64_t sum_of(const CountsByKind& counts);

/// Loads each run into its index, checks the counts, and clones the dashboards. Throws, before anything is
/// loaded, if a server or the base dashboard cannot be had; later failures stay with their run.
SearchExport export_to_search(const std::vector<formats::StudyRun>& runs, const SearchRequest& request);

/// As text or JSON.
std::string render_search_export(const SearchExport& result, render::Format format, render::TextStyle style);

} // namespace iosage::search
