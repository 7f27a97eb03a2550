#pragma once

#include "export/search/clone.h"

namespace iosage::search {

inline constexpr std::string_view builtin_dashboard_id = "iosage-overview";

/// Saved objects, one a line, of the kinds and versions that Kibana and OpenSearch Dashboards have in common.
std::string builtin_dashboard();

/// Kibana or OpenSearch Dashboards. Each ignores the other's header, so they need not be told apart.
class Dashboards {
public:
    /// `space` is Kibana's and `tenant` that of OpenSearch Dashboards; either may be empty.
    Dashboards(Server server, const std::string& space, std::string tenant, std::function<void()> check_stop);
    Dashboards(const Dashboards&) = delete;
    Dashboards& operator=(const Dashboards&) = delete;

    /// The built-in dashboard is imported if the server lacks it.
    BaseDashboard fetch_base(const std::string& id);
    /// The link to a dashboard, if the server has it.
    std::optional<std::string> find(const std::string& id);
    /// Writes over an earlier clone, and returns the link.
    std::string publish(const Clone& clone);

private:
    [[nodiscard]] std::string link_to(const std::string& id) const;
    std::optional<std::string> export_objects(const std::string& id);
    /// Returns the id that the dashboard has got.
    std::string import_objects(const std::string& objects, const std::string& id);

    std::string tenant_;
    Server server_;
    Connection connection_;
};

/// Looks on the search server for the run that the base was made for, and returns the warnings.
std::vector<std::string> find_base_run(BaseDashboard& base, Connection& search_server);

} // namespace iosage::search
