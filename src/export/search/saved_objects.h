#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "export/search/renaming.h"

namespace iosage::search {

using Json = nlohmann::json;

/// What a dashboard server exports for one dashboard. Content of the wrong shape throws Json::exception.
class SavedObjects {
public:
    /// Throws an Error if the dashboard is not among them.
    SavedObjects(std::string_view lines, const std::string& dashboard_id);

    [[nodiscard]] const Json& dashboard() const { return dashboard_; }
    /// The object that a reference names, if it belongs to one run: a chart, a search, or the pattern of the
    /// traces. Null for what all runs share, such as tags and other dashboards.
    [[nodiscard]] const Json* find_own(const Json& reference) const;
    /// The patterns that lead to traces.
    [[nodiscard]] std::vector<const Json*> trace_patterns() const;

private:
    std::map<std::pair<std::string, std::string>, Json> objects_;
    Json dashboard_;
};

/// Renames within titles, labels, queries and filters, also in JSON that is stored in strings.
void rename_within(Json& value, const Renaming& renaming, std::set<std::string>* found = nullptr);

/// The query and filters of a saved object.
Json search_source_of(const Json& object);
std::string one_line(const Json& value);

} // namespace iosage::search
