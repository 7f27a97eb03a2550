#include "export/search/stand_ins.h"

#include "base/node.h"

namespace iosage::testing {

search::Server server_at(const std::string& url) {
    search::Server server{search::parse_server_url(url, "--to", 9200)};
    server.retries.attempts = 4;
    server.retries.first_delay = 0.001;
    return server;
}

std::map<std::string, Node> objects_in(const std::string& lines) {
    std::map<std::string, Node> objects;
    for (const std::string_view line : split(trim(lines), '\n')) {
        const Node object = parse_json(line, "a saved object");
        EXPECT_TRUE(objects.emplace(object.at("id").text(), object).second) << "twice: " << line;
    }
    return objects;
}

SearchStandIn::SearchStandIn(const Fault& fault, const std::string& certificate, const std::string& key)
    : server_(
          [this, fault](const LocalRequest& request) {
              const std::optional<LocalResponse> instead = fault ? fault(request) : std::nullopt;
              const std::scoped_lock lock(mutex_);
              requests.push_back(request);
              // The work was done, and only the answer is lost.
              if (instead && instead->breaks_off) {
                  answer(request);
              }
              return instead ? *instead : answer(request);
          },
          certificate, key) {}

LocalResponse SearchStandIn::answer(const LocalRequest& request) {
    if (request.target == "/") {
        return {200, R"({"version":{"number":"8.13.0"}})"};
    }
    if (is_bulk(request)) {
        return store(request.body);
    }
    if (request.target.ends_with("/_count")) {
        return count(request.body);
    }
    if (contains(request.target, "/_search")) {
        return {200, R"({"aggregations":{"nodes":{"buckets":[{"key":"vm"}]},
            "first":{"value_as_string":"2026-01-01T10:00:00.000Z"},"last":{"value_as_string":"2026-01-01T10:00:09.000Z"}}})"};
    }
    if (request.target.ends_with("/_mapping")) {
        return {200, R"({"index":)" + definition + '}'};
    }
    if (request.method == "PUT" || request.method == "DELETE") {
        definition = request.body;
        documents.clear();
    }
    return {request.method == "HEAD" && definition.empty() ? 404 : 200, "{}"};
}

LocalResponse SearchStandIn::store(const std::string& body) {
    const std::vector<std::string_view> lines = split(body, '\n');
    EXPECT_EQ(lines.back(), "");
    std::vector<std::string> items;
    for (std::size_t line = 0; line + 1 < lines.size(); line += 2) {
        const std::string id = parse_json(lines[line], "an action").at("index").at("_id").text();
        const int status = status_of(id);
        if (status == 201) {
            documents[id] = lines[line + 1];
        }
        items.push_back(fmt::format(R"({{"index":{{"status":{}{}}}}})", status,
                                    status == 201 ? "" : R"(,"error":{"type":"some_exception","reason":"not this"})"));
    }
    return {200, R"({"items":[)" + join(items, ",") + "]}"};
}

LocalResponse SearchStandIn::count(const std::string& body) const {
    const Node request = parse_json(body, "a query");
    const Node* term = request.at("query").find("term");
    const std::string part = term != nullptr ? R"("document_kind":")" + term->at("document_kind").text() : "";
    const auto matches = [&](const auto& document) { return contains(document.second, part); };
    return {200, fmt::format(R"({{"count":{}}})", std::ranges::count_if(documents, matches))};
}

DashboardsStandIn::DashboardsStandIn(const Fault& fault)
    : server_([this, fault](const LocalRequest& request) {
          const std::scoped_lock lock(mutex_);
          requests.push_back(request);
          const std::optional<LocalResponse> instead = fault ? fault(request) : std::nullopt;
          return instead ? *instead : answer(request);
      }) {}

void DashboardsStandIn::add(const std::string& lines) {
    for (const std::string_view line : split(trim(lines), '\n')) {
        objects[parse_json(line, "a saved object").at("id").text()] = line;
    }
}

void DashboardsStandIn::collect(const std::string& id, std::map<std::string, std::string>& found) const {
    if (found.emplace(id, objects.at(id)).second) {
        const Node object = parse_json(objects.at(id), id);
        for (const Node& reference : object.at("references").items()) {
            collect(reference.at("id").text(), found);
        }
    }
}

LocalResponse DashboardsStandIn::answer(const LocalRequest& request) {
    if (!request.headers.contains("kbn-xsrf") || !request.headers.contains("osd-xsrf")) {
        return {400, R"({"message":"Request must contain an xsrf header."})"};
    }
    if (request.target.ends_with("/api/saved_objects/_import?overwrite=true") &&
        request.file_name.ends_with(".ndjson")) {
        add(request.body);
        return {200, R"({"success":true})"};
    }
    if (!request.target.ends_with("/api/saved_objects/_export")) {
        return {404, R"({"statusCode":404,"error":"Not Found"})"};
    }
    const std::string id = parse_json(request.body, "a request").at("objects").items().at(0).at("id").text();
    if (!objects.contains(id)) {
        return {400, R"({"statusCode":400,"error":"Bad Request","message":"Error fetching objects to export",
                         "attributes":{"objects":[{"error":{"statusCode":404,"error":"Not Found"}}]}})"};
    }
    std::map<std::string, std::string> found;
    collect(id, found);
    std::string lines;
    for (const auto& object : found) {
        lines.append(object.second).append("\n");
    }
    return {200, lines + R"({"exportedCount":1,"missingRefCount":0,"missingReferences":[]})"};
}

} // namespace iosage::testing
