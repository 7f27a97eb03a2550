#pragma once

#include "cli/common_options.h"
#include "formats/inputs/study_runs.h"

namespace iosage::cli {

struct SearchOptions {
    std::optional<std::string> url;
    std::optional<std::string> index;
    bool replace = false;
    std::optional<std::string> ca_file;
    std::optional<std::string> dashboard_file;
    std::optional<std::string> dashboards_url;
    std::optional<std::string> base_dashboard;
    std::optional<std::string> space;
    std::optional<std::string> tenant;

    /// Whether any of these was given.
    [[nodiscard]] bool is_wanted() const { return dashboard_file || needs_server(); }
    [[nodiscard]] bool needs_server() const {
        return url || index || replace || ca_file || dashboards_url || base_dashboard || space || tenant;
    }
};

void add_search_options(Command& command, SearchOptions& options);

/// Also prints the errors in `found`, which may be empty for --dashboard-file.
ExitStatus run_search_export(const SearchOptions& options, const formats::StudyRuns& found, const OutputOptions& output,
                             const Settings& settings);

} // namespace iosage::cli
