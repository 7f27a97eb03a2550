#pragma once

#include <string>
#include <string_view>

namespace iosage::search {

inline constexpr std::string_view builtin_dashboard_id = "iosage-overview";

/// Saved objects, one a line, of the kinds and versions that Kibana and OpenSearch Dashboards have in common.
std::string builtin_dashboard();

} // namespace iosage::search
