#include "export/search/dashboards.h"

#include <fmt/format.h>

#include "base/hash.h"
#include "base/text.h"

namespace iosage::search {
namespace {

Server scoped(Server server, const std::string& space, const std::string& tenant) {
    server.headers.insert(server.headers.end(), {"kbn-xsrf: true", "osd-xsrf: true"});
    if (!space.empty()) {
        server.url.path += "/s/" + http::percent_encoded(space);
    }
    if (!tenant.empty()) {
        server.headers.push_back("securitytenant: " + tenant);
    }
    return server;
}

} // namespace

Dashboards::Dashboards(Server server, const std::string& space, std::string tenant, std::function<void()> check_stop)
    : tenant_(std::move(tenant)), server_(scoped(std::move(server), space, tenant_)),
      connection_(server_, std::move(check_stop)) {}

std::optional<std::string> Dashboards::export_objects(const std::string& id) {
    http::HttpResponse response = connection_.send(
        {"POST", "/api/saved_objects/_export",
         R"({"objects":[{"type":"dashboard","id":)" + json_string(id) + R"(}],"includeReferencesDeep":true})"});
    // An unknown id makes a bad request, whose details hold the object's own status.
    if (response.status == 400 && contains(lower_case(response.body), "not found")) {
        return std::nullopt;
    }
    if (response.status != 200) {
        throw connection_.refusal(response, "export the dashboard " + id);
    }
    return std::move(response.body);
}

std::string Dashboards::import_objects(const std::string& objects, const std::string& id) {
    // No content holds its own digest.
    const std::string boundary = sha256(objects);
    const std::string form =
        fmt::format("--{0}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"iosage.ndjson\"\r\n"
                    "Content-Type: application/ndjson\r\n\r\n{1}\r\n--{0}--\r\n",
                    boundary, objects);
    const std::string action = "import the dashboard " + id;
    const Node reply = connection_.ask(
        {"POST", "/api/saved_objects/_import?overwrite=true", form, "multipart/form-data; boundary=" + boundary},
        action);
    if (!reply.flag_or("success", false)) {
        const std::span<const Node> errors = reply.items_or_none("errors");
        const std::string first =
            errors.empty() ? "no reason is given"
                           : fmt::format("{} refused, first {}: {}", format_count(errors.size(), "object"),
                                         errors[0].text_or("id", "one"), connection_.reason(errors[0].at("error")));
        throw Error(ErrorKind::invalid, server_.url.shown(), fmt::format("cannot {}: {}", action, first),
                    "check that the base dashboard opens without errors, and that this account may save objects");
    }
    for (const Node& result : reply.items_or_none("successResults")) {
        // Kibana picks another id if a different space has this one.
        if (result.text_or("type", "") == "dashboard" && result.text_or("id", "") == id) {
            return result.text_or("destinationId", id);
        }
    }
    return id;
}

BaseDashboard Dashboards::fetch_base(const std::string& id) {
    std::string stored_id = id;
    std::optional<std::string> objects = export_objects(id);
    if (!objects && id == builtin_dashboard_id) {
        stored_id = import_objects(builtin_dashboard(), id);
        objects = export_objects(stored_id);
    }
    if (!objects) {
        throw Error(ErrorKind::not_found, server_.url.shown(), fmt::format("there is no dashboard with the id {}", id),
                    "give --base-dashboard what follows #/view/ in its address, and check --space or --tenant");
    }
    return {stored_id, std::move(*objects)};
}

std::string Dashboards::link_to(const std::string& id) const {
    return fmt::format("{}/app/dashboards{}#/view/{}", server_.url.shown(),
                       tenant_.empty() ? "" : "?security_tenant=" + http::percent_encoded(tenant_),
                       http::percent_encoded(id));
}

std::optional<std::string> Dashboards::find(const std::string& id) {
    return export_objects(id) ? std::optional(link_to(id)) : std::nullopt;
}

std::string Dashboards::publish(const Clone& clone) {
    return link_to(import_objects(clone.objects, clone.id));
}

std::vector<std::string> find_base_run(BaseDashboard& base, Connection& search_server) {
    const BaseHints hints = hints_of(base);
    for (const std::string& session : hints.sessions) {
        if (Extent extent = Index(search_server, hints.indices).extent_of(session); !extent.nodes.empty()) {
            base.session = session;
            base.nodes = std::move(extent.nodes);
            return {};
        }
    }
    if (hints.sessions.empty()) {
        return {};
    }
    base.session = hints.sessions.back();
    return {fmt::format("the base dashboard's run, {}, is not on the search server, so any node names in its panels "
                        "are left as they are; load that run too",
                        base.session)};
}

} // namespace iosage::search
