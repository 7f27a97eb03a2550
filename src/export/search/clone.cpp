#include "export/search/clone.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "export/search/saved_objects.h"

namespace iosage::search {
namespace {

/// A browser cannot draw many more.
constexpr std::size_t most_panels = 400;

constexpr std::string_view title_separator = " - ";
constexpr const char* session_field = "session_name.keyword";
constexpr const char* filter_reference = "iosage.session.index";

using Names = std::set<std::string>;

/// Bounded, so that the rows of all panels still fit an int.
int grid_number(const Json& panel, const char* key) {
    constexpr double most_rows = 1e6;
    return static_cast<int>(std::clamp(panel.at("gridData").value(key, 0.0), 0.0, most_rows));
}

/// What stands before the first dot, unless this is an IP address.
std::string short_name(const std::string& node) {
    const std::string first = node.substr(0, node.find('.'));
    return parse_unsigned(first) ? node : first;
}

Json references_of(const Json& object) {
    return object.value("references", Json::array());
}

bool is_filter_on(const Json& filter, std::string_view field) {
    const Json meta = filter.value("meta", Json::object());
    return meta.value("key", "").starts_with(field) && !meta.value("negate", false);
}

/// Without what ties it to the original: with the same origin, Kibana would write it over that.
Json copy_as(Json object, const std::string& id) {
    for (const char* key : {"originId", "version", "namespaces", "managed", "created_at", "updated_at"}) {
        object.erase(key);
    }
    object["id"] = id;
    return object;
}

/// The base has panels for some number of nodes. The run's nodes are dealt out in rounds of that number, and
/// each round gets those panels. Panels that name no node appear once.
class Cloner {
public:
    Cloner(const BaseDashboard& base, const CloneTarget& target)
        : base_(base), target_(target), saved_(base.objects, base.id), suffix_('_' + session_key(target.session)) {
        for (const std::string& node : base.nodes) {
            base_nodes_.add(node, node);
        }
        for (const std::string& node : base.nodes) {
            base_nodes_.add(short_name(node), node);
        }
    }

    Clone run() {
        Json dashboard = copy_as(saved_.dashboard(), base_.id + suffix_);
        Json& attributes = dashboard.at("attributes");
        const std::string title = attributes.value("title", "");
        const Json panels = Json::parse(attributes.value("panelsJSON", "[]"));
        Json source = search_source_of(dashboard);
        drop_selection(source);
        attributes["kibanaSavedObjectMeta"]["searchSourceJSON"] = one_line(source);
        const Names named = nodes_in(attributes, references_of(dashboard));
        slots_.assign(named.begin(), named.end());

        start_round(0);
        rename_within(attributes, renaming_);
        for (const Json& reference : references_of(dashboard)) {
            if (std::ranges::none_of(panels, [&](const Json& panel) { return belongs_to(reference, panel); })) {
                references_.push_back(redirected(reference));
            }
        }
        source = search_source_of(dashboard);
        if (slots_.size() < target_.extent.nodes.size() &&
            !nodes_in(search_source_of(saved_.dashboard()).value("query", Json()), {}).empty()) {
            warnings_.emplace_back("the base dashboard's query names nodes, so it may hide this run's further nodes");
        }
        source["filter"].push_back(session_filter());
        attributes["kibanaSavedObjectMeta"]["searchSourceJSON"] = one_line(source);
        attributes["panelsJSON"] = one_line(dealt_out(panels));
        attributes["title"] = title_for_run(title);
        if (!target_.extent.first_time.empty()) {
            attributes.update(
                {{"timeRestore", true}, {"timeFrom", target_.extent.first_time}, {"timeTo", target_.extent.last_time}});
        }
        dashboard["references"] = references_;
        return {base_.id + suffix_, objects_ + one_line(dashboard) + '\n', warnings_};
    }

private:
    [[nodiscard]] std::string title_for_run(std::string title) const {
        const std::string suffix = std::string(title_separator) + base_.session;
        if (!base_.session.empty() && title.ends_with(suffix)) {
            title.resize(title.size() - suffix.size());
        }
        return fmt::format("{}{}{}", title, title_separator, target_.session);
    }

    /// Filters that picked the base's run, by its name or by all its nodes.
    void drop_selection(Json& source) const {
        Json kept = Json::array();
        for (const Json& filter : source.value("filter", Json::array())) {
            const bool has_all_nodes = !base_.nodes.empty() && nodes_in(filter, {}).size() == base_.nodes.size();
            if (!is_filter_on(filter, "session_name") && (!is_filter_on(filter, "node") || !has_all_nodes)) {
                kept.push_back(filter);
            }
        }
        source["filter"] = kept;
    }

    Json session_filter() {
        Json meta{{"key", session_field}, {"type", "phrase"},  {"params", {{"query", target_.session}}},
                  {"negate", false},      {"disabled", false}, {"alias", nullptr}};
        if (const std::vector<const Json*> patterns = saved_.trace_patterns(); !patterns.empty()) {
            meta["indexRefName"] = filter_reference;
            std::erase_if(references_, [](const Json& known) { return known.at("name") == filter_reference; });
            references_.push_back(
                redirected({{"name", filter_reference}, {"type", "index-pattern"}, {"id", patterns[0]->at("id")}}));
        }
        return {{"meta", meta},
                {"query", {{"match_phrase", {{session_field, target_.session}}}}},
                {"$state", {{"store", "appState"}}}};
    }

    /// The base's nodes that some content names, itself or through what it refers to.
    [[nodiscard]] Names nodes_in(Json content, const Json& references) const {
        Names found;
        rename_within(content, base_nodes_, &found);
        std::vector<Json> open(references.begin(), references.end());
        for (std::set<const Json*> seen; !open.empty();) {
            const Json* object = saved_.find_own(open.back());
            open.pop_back();
            if (object != nullptr && object->at("type") != "index-pattern" && seen.insert(object).second) {
                content = object->at("attributes");
                rename_within(content, base_nodes_, &found);
                std::ranges::copy(references_of(*object), std::back_inserter(open));
            }
        }
        return found;
    }

    [[nodiscard]] const std::string* partner_of(const std::string& node) const {
        const auto slot = static_cast<std::size_t>(std::ranges::find(slots_, node) - slots_.begin());
        const std::size_t place = round_ * slots_.size() + slot;
        return place < target_.extent.nodes.size() ? &target_.extent.nodes[place] : nullptr;
    }

    void start_round(std::size_t round) {
        round_ = round;
        renaming_ = {};
        renaming_.add(base_.session, target_.session);
        // Left as it was, a name without a partner could match one of this run's nodes.
        const std::string none = "no-node";
        for (const bool is_short : {false, true}) {
            for (const std::string& node : slots_) {
                const std::string* partner = partner_of(node);
                const std::string& name = partner != nullptr ? *partner : none;
                renaming_.add(is_short ? short_name(node) : node, is_short ? short_name(name) : name);
            }
        }
    }

    /// The reference to this round's copy of an object, which is made if need be.
    Json redirected(Json reference) {
        const Json* original = saved_.find_own(reference);
        if (original == nullptr) {
            return reference;
        }
        const bool is_per_round = round_ > 0 && !nodes_in({}, Json::array({reference})).empty();
        const std::string id = fmt::format("{}{}{}", is_per_round ? fmt::format("{}~", round_) : "",
                                           original->at("id").get<std::string>(), suffix_);
        reference["id"] = id;
        if (made_.emplace(original, id).second) {
            Json copy = copy_as(*original, id);
            retitle(copy.at("attributes"), copy.at("type") == "index-pattern");
            copy["references"] = Json::array();
            for (const Json& inner : references_of(*original)) {
                copy["references"].push_back(redirected(inner));
            }
            objects_ += one_line(copy) + '\n';
        }
        return reference;
    }

    void retitle(Json& attributes, bool is_pattern) const {
        if (!is_pattern) {
            rename_within(attributes, renaming_);
            return;
        }
        attributes["title"] = target_.index;
        if (attributes.contains("name")) {
            attributes["name"] = target_.index;
        }
    }

    /// Newer versions of Kibana put the panel's index before the name.
    static bool belongs_to(const Json& reference, const Json& panel) {
        const std::string name = reference.at("name");
        return name == panel.value("panelRefName", "") || name.starts_with(panel.value("panelIndex", "") + ':');
    }

    void add_panel(Json panel, int shift, Json& panels) {
        Json references = references_of(saved_.dashboard());
        std::erase_if(references.get_ref<Json::array_t&>(), [&](const Json& one) { return !belongs_to(one, panel); });
        const Names nodes = nodes_in(panel, references);
        const auto is_paired = [&](const std::string& node) { return partner_of(node) != nullptr; };
        if (nodes.empty() ? round_ > 0 : std::ranges::none_of(nodes, is_paired)) {
            return;
        }
        rename_within(panel, renaming_);
        if (panel.contains("embeddableConfig")) {
            panel["embeddableConfig"].erase("timeRange");
        }
        const std::string mark = round_ > 0 ? fmt::format("-{}", round_) : "";
        const std::string index = panel.value("panelIndex", "");
        const std::string own_name = panel.value("panelRefName", "");
        for (Json& reference : references) {
            std::string name = reference.at("name");
            const bool has_index = name != own_name;
            name += !has_index || name.substr(index.size() + 1) == own_name ? mark : "";
            reference["name"] = has_index ? name.insert(index.size(), mark) : name;
            references_.push_back(redirected(reference));
        }
        if (!own_name.empty()) {
            panel["panelRefName"] = own_name + mark;
        }
        panel["panelIndex"] = panel.at("gridData")["i"] = index + mark;
        panel["gridData"]["y"] = grid_number(panel, "y") + shift;
        panels.push_back(std::move(panel));
    }

    Json dealt_out(const Json& base_panels) {
        int height = 0;
        for (const Json& panel : base_panels) {
            height = std::max(height, grid_number(panel, "y") + grid_number(panel, "h"));
        }
        Json panels = Json::array();
        const std::size_t nodes = slots_.empty() ? 0 : target_.extent.nodes.size();
        for (std::size_t round = 0; round == 0 || round * slots_.size() < nodes; ++round) {
            if (panels.size() >= most_panels) {
                warnings_.push_back(
                    fmt::format("the dashboard has panels for the first {} of {} nodes", round * slots_.size(), nodes));
                break;
            }
            start_round(round);
            // The grid closes the gaps by itself.
            for (const Json& panel : base_panels) {
                add_panel(panel, height * static_cast<int>(round), panels);
            }
        }
        return panels;
    }

    const BaseDashboard& base_;
    const CloneTarget& target_;
    SavedObjects saved_;
    std::string suffix_;
    Renaming base_nodes_;
    std::vector<std::string> slots_;
    std::size_t round_ = 0;
    Renaming renaming_;
    std::set<std::pair<const Json*, std::string>> made_;
    std::vector<Json> references_;
    std::string objects_;
    std::vector<std::string> warnings_;
};

Error unreadable(const BaseDashboard& base, const Json::exception& cause) {
    return {ErrorKind::invalid, base.id,
            fmt::format("the dashboard has a form that cannot be cloned: {:.200}", cause.what()),
            "save it again in the web interface, or leave out --base-dashboard"};
}

} // namespace

BaseHints hints_of(const BaseDashboard& base) try {
    const SavedObjects saved(base.objects, base.id);
    BaseHints hints{{}, fmt::format("{}*", index_prefix)};
    for (const Json* pattern : saved.trace_patterns()) {
        hints.indices += ',' + pattern->at("attributes").value("title", "");
    }
    for (const Json& filter : search_source_of(saved.dashboard()).value("filter", Json::array())) {
        if (is_filter_on(filter, "session_name") && filter.at("meta").value("type", "") == "phrase") {
            hints.sessions = {filter.at("meta").at("params").at("query").get<std::string>()};
            return hints;
        }
    }
    const std::string title = saved.dashboard().at("attributes").value("title", "");
    for (std::size_t at = 0; (at = title.find(title_separator, at)) != std::string::npos;) {
        at += title_separator.size();
        hints.sessions.push_back(title.substr(at));
    }
    return hints;
} catch (const Json::exception& cause) {
    throw unreadable(base, cause);
}

Clone clone_dashboard(const BaseDashboard& base, const CloneTarget& target) try {
    return Cloner(base, target).run();
} catch (const Json::exception& cause) {
    throw unreadable(base, cause);
}

} // namespace iosage::search
