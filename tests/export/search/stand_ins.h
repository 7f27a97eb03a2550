#pragma once

#include <fmt/format.h>

#include <mutex>

#include "common/checks.h"
#include "common/local_server.h"
#include "export/search/server.h"

namespace iosage::testing {

/// Answers in a stand-in's place, or leaves it to answer.
using Fault = std::function<std::optional<LocalResponse>(const LocalRequest&)>;

inline bool is_bulk(const LocalRequest& request) {
    return contains(request.target, "/_bulk");
}

/// With waits too short to slow a test.
search::Server server_at(const std::string& url);

/// The saved objects in an export, by id.
std::map<std::string, Node> objects_in(const std::string& lines);

/// As much of a search server as a load needs, with one index under any name.
class SearchStandIn {
public:
    explicit SearchStandIn(const Fault& fault = {}, const std::string& certificate = "", const std::string& key = "");

    [[nodiscard]] std::string url() const { return server_.url(); }

    /// These are for when no request is under way.
    std::function<int(const std::string& id)> status_of = [](const std::string&) { return 201; };
    std::map<std::string, std::string> documents;
    std::string definition;
    std::vector<LocalRequest> requests;

private:
    LocalResponse answer(const LocalRequest& request);
    LocalResponse store(const std::string& body);
    [[nodiscard]] LocalResponse count(const std::string& body) const;

    std::mutex mutex_;
    LocalServer server_;
};

/// The export and import of saved objects, as the documentation of Kibana and OpenSearch Dashboards has them.
class DashboardsStandIn {
public:
    explicit DashboardsStandIn(const Fault& fault = {});

    [[nodiscard]] std::string url() const { return server_.url(); }
    void add(const std::string& lines);

    /// Each object's line, by id.
    std::map<std::string, std::string> objects;
    std::vector<LocalRequest> requests;

private:
    LocalResponse answer(const LocalRequest& request);
    void collect(const std::string& id, std::map<std::string, std::string>& found) const;

    std::mutex mutex_;
    LocalServer server_;
};

} // namespace iosage::testing
