#include "export/search/index.h"

#include <fmt/format.h>

#include "base/text.h"
#include "export/search/layout.h"

namespace iosage::search {
namespace {

const Node* find_below(const Node& top, std::initializer_list<std::string_view> keys) {
    const Node* node = &top;
    for (const std::string_view key : keys) {
        node = node != nullptr && node->type() == Node::Type::table ? node->find(key) : nullptr;
    }
    return node;
}

} // namespace

Index::Index(Connection& connection, std::string name)
    : connection_(connection), name_(std::move(name)), path_('/' + http::percent_encoded(name_)) {}

bool Index::exists() {
    const http::HttpResponse response = connection_.send({"HEAD", path_});
    if (response.status != 200 && response.status != 404) {
        throw connection_.refusal(response, "look for " + name_);
    }
    return response.status == 200;
}

void Index::remove() {
    if (const http::HttpResponse response = connection_.send({"DELETE", path_}); response.status != 404) {
        static_cast<void>(connection_.read(response, "delete " + name_));
    }
}

bool Index::create(const std::string& run) {
    http::HttpResponse response = connection_.send({"PUT", path_, index_definition(run, true)});
    if (response.status == 400 && contains(response.body, "[unsigned_long]")) {
        response = connection_.send({"PUT", path_, index_definition(run, false)});
    }
    if (response.status == 400 && contains(response.body, "resource_already_exists_exception")) {
        return false;
    }
    static_cast<void>(connection_.read(response, "create " + name_));
    return true;
}

void Index::claim(const std::string& run) {
    if (!exists() && create(run)) {
        return;
    }
    const Node indices = connection_.ask({"GET", path_ + "/_mapping"}, "read the mappings of " + name_);
    const Node* owner =
        indices.members().empty() ? nullptr : find_below(indices.members()[0], {"mappings", "_meta", "iosage", "run"});
    if (owner != nullptr && owner->text() == parse_json(json_string(run), run).text()) {
        return;
    }
    refresh();
    if (const std::uint64_t held = count(); held > 0) {
        throw Error(ErrorKind::invalid, name_,
                    fmt::format("the count check fails before loading: the index holds {} {}",
                                format_count(held, "document"),
                                owner != nullptr ? "of the run " + owner->text() : "that another program loaded"),
                    "use --replace to delete them first, or --index to load beside them");
    }
    connection_.ask({"PUT", path_ + "/_mapping", '{' + owner_mark(run) + '}'}, "mark " + name_);
}

Node Index::ask_all_shards(const Request& request, std::string_view verb) {
    const std::string action = fmt::format("{} {}", verb, name_);
    for (int attempts = 1;; ++attempts) {
        Node reply = connection_.ask(request, action);
        const Node* failed = find_below(reply, {"_shards", "failed"});
        if (failed == nullptr || failed->number() == 0) {
            return reply;
        }
        connection_.await_retry(attempts, {}, "some shards failed to " + action);
    }
}

void Index::refresh() {
    ask_all_shards({"POST", path_ + "/_refresh", ""}, "refresh");
}

std::uint64_t Index::count(std::string_view kind) {
    const std::string query =
        kind.empty() ? R"({"match_all":{}})" : fmt::format(R"({{"term":{{"{}":{}}}}})", kind_field, json_string(kind));
    const Node reply = ask_all_shards({"POST", path_ + "/_count", R"({"query":)" + query + '}'}, "count");
    return static_cast<std::uint64_t>(reply.at("count").integer(0, std::int64_t{1} << 53));
}

Extent Index::extent_of(std::string_view session) {
    const std::string query =
        R"({"size":0,"query":{"term":{"session_name.keyword":)" + json_string(session) +
        R"(}},"aggs":{"first":{"min":{"field":"timestamp"}},"last":{"max":{"field":"timestamp"}},)"
        R"("nodes":{"terms":{"field":"node.keyword","size":10000,"order":{"_key":"asc"}}}}})";
    const Node reply = ask_all_shards({"POST", path_ + "/_search?ignore_unavailable=true", query}, "search");
    Extent extent;
    // Where no index matches, there are no aggregations.
    if (const Node* sums = reply.find("aggregations")) {
        for (const Node& bucket : sums->at("nodes").at("buckets").items()) {
            extent.nodes.push_back(bucket.at("key").text());
        }
        extent.first_time = sums->at("first").text_or("value_as_string", "");
        extent.last_time = sums->at("last").text_or("value_as_string", "");
    }
    return extent;
}

void check_search_server(Connection& connection) {
    const http::HttpResponse response = connection.send({"GET", "/"});
    // An account may have the right to load without that to ask for the version.
    if (response.status != 403 &&
        find_below(connection.read(response, "find a search server"), {"version", "number"}) == nullptr) {
        throw ServerUnusable(ErrorKind::foreign, connection.server().url.shown(),
                             "this is neither Elasticsearch nor OpenSearch",
                             "give --to the server's own URL, without an index");
    }
}

} // namespace iosage::search
