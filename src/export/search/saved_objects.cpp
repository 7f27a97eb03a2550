#include "export/search/saved_objects.h"

#include <algorithm>

#include "base/node.h"
#include "base/text.h"
#include "export/search/index.h"

namespace iosage::search {
namespace {

/// Through our own parser first, which bounds the depth.
Json parse_bounded(std::string_view text) {
    parse_json(text, "the base dashboard");
    return Json::parse(text);
}

/// Elsewhere a node called "line" or "count" would be taken for a setting.
bool holds_names(const std::string& key) {
    static const std::set<std::string> keys{
        "alias", "description",  "expression",           "filter", "markdown", "node", "node.keyword", "params",
        "query", "session_name", "session_name.keyword", "spec",   "text",     "value"};
    const std::string lower = lower_case(key);
    return keys.contains(key) || lower.ends_with("title") || lower.ends_with("label");
}

struct Renamer {
    const Renaming& in_text;
    Renaming in_queries;
    std::set<std::string>* found;

    void visit(Json& value, const std::string& key, bool is_query) const {
        if (value.is_object()) {
            const bool has_language = value.contains("language");
            for (const auto& [name, member] : value.items()) {
                visit(member, name, has_language);
            }
        } else if (value.is_array()) {
            for (Json& item : value) {
                visit(item, key, false);
            }
        } else if (value.is_string()) {
            const std::string text = value;
            if ((key == "visState" || key.ends_with("JSON")) && !text.empty()) {
                Json inner = parse_bounded(text);
                visit(inner, "", false);
                value = one_line(inner);
            } else if (holds_names(key)) {
                value = (is_query ? in_queries : in_text).apply(text, found);
            }
        }
    }
};

} // namespace

SavedObjects::SavedObjects(std::string_view lines, const std::string& dashboard_id) {
    for (const std::string_view line : split(lines, '\n')) {
        // The last line is a summary, without a type.
        if (Json object = trim(line).empty() ? Json() : parse_bounded(line); object.contains("type")) {
            std::pair<std::string, std::string> key(object.at("type"), object.at("id"));
            objects_[key] = std::move(object);
        }
    }
    const auto found = objects_.find({"dashboard", dashboard_id});
    if (found == objects_.end()) {
        throw Error(ErrorKind::not_found, dashboard_id, "the server's export lacks this dashboard",
                    "give --base-dashboard the id that follows #/view/ in the dashboard's address");
    }
    dashboard_ = found->second;
}

const Json* SavedObjects::find_own(const Json& reference) const {
    const std::string type = reference.at("type");
    const auto found = objects_.find({type, reference.at("id").get<std::string>()});
    if (found == objects_.end()) {
        return nullptr;
    }
    const bool is_own = type == "index-pattern"
                            ? std::ranges::count(trace_patterns(), &found->second) > 0
                            : type == "visualization" || type == "lens" || type == "search" || type == "map";
    return is_own ? &found->second : nullptr;
}

std::vector<const Json*> SavedObjects::trace_patterns() const {
    std::vector<const Json*> all;
    std::vector<const Json*> named;
    for (const auto& [key, object] : objects_) {
        if (key.first == "index-pattern") {
            all.push_back(&object);
            if (contains(object.at("attributes").value("title", ""), index_prefix.substr(0, index_prefix.size() - 1))) {
                named.push_back(&object);
            }
        }
    }
    return named.empty() ? all : named;
}

void rename_within(Json& value, const Renaming& renaming, std::set<std::string>* found) {
    Renamer{renaming, renaming.for_queries(), found}.visit(value, "", false);
}

Json search_source_of(const Json& object) {
    const Json meta = object.at("attributes").value("kibanaSavedObjectMeta", Json::object());
    return parse_bounded(meta.value("searchSourceJSON", "{}"));
}

std::string one_line(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace iosage::search
