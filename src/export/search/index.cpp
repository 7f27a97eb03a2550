#include "export/search/index.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"
#include "base/option_values.h"
#include "base/text.h"
#include "formats/syscalls/samples.h"

namespace iosage::search {
namespace {

const Node* find_below(const Node& top, std::initializer_list<std::string_view> keys) {
    const Node* node = &top;
    for (const std::string_view key : keys) {
        node = node != nullptr && node->type() == Node::Type::table ? node->find(key) : nullptr;
    }
    return node;
}

constexpr std::size_t longest_index_name = 255;
constexpr std::size_t longest_key = 200;
constexpr std::size_t digest_digits = 12;
constexpr int layout_version = 1;
/// By default a keyword is dropped above 256 characters, which paths exceed.
constexpr std::string_view text_mapping =
    R"({"type":"text","fields":{"keyword":{"type":"keyword","ignore_above":4096}}})";

bool is_plain(char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || contains("_-.+=@", {&c, 1});
}

std::string mapping_of(const Field& field, bool has_unsigned_long) {
    if (field.type == "text") {
        return std::string(text_mapping);
    }
    // A program may ask for more bytes than a signed number holds. The call is kept, with the value in its source.
    const bool may_overflow = field.name == "size" || field.name == "offset";
    return fmt::format(R"({{"type":"{}"{}}})",
                       field.type == "unsigned_long" && !has_unsigned_long ? "keyword" : field.type,
                       may_overflow ? R"(,"ignore_malformed":true)" : "");
}

/// The member "_meta" of the mappings, which says whose the index is.
std::string owner_mark(std::string_view run) {
    return fmt::format(R"("_meta":{{"iosage":{{"version":{},"run":{}}}}})", layout_version, json_string(run));
}

/// The body that creates an index. Servers before OpenSearch 2.8 and Elasticsearch 7.10 lack unsigned numbers.
std::string index_definition(std::string_view run, bool has_unsigned_long) {
    std::vector<std::string> properties;
    for (const Field& field : index_fields()) {
        properties.push_back(fmt::format(R"("{}":{})", field.name, mapping_of(field, has_unsigned_long)));
    }
    // Left to itself, the server types any other field by its first value, which may look like a date or an integer.
    return fmt::format(R"({{"mappings":{{{},"date_detection":false,"dynamic_templates":[)"
                       R"({{"numbers":{{"match_mapping_type":"long","mapping":{{"type":"double"}}}}}}],)"
                       R"("properties":{{{}}}}}}})",
                       owner_mark(run), join(properties, ","));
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

std::vector<Field> index_fields() {
    std::vector<Field> fields;
    const auto add = [&](std::string_view type, std::string_view names) {
        for (const std::string_view name : split_words(names)) {
            fields.push_back({name, type});
        }
    };
    add("date", "timestamp");
    add("date_nanos", "time_called");
    add("text", "session_name node systemcall type path new_path file_path layer");
    add("keyword", "return_value");
    add("keyword", kind_field);
    add("unsigned_long", "tid");
    add("long", "pid descriptor offset size duration_ns rank count");
    for (const auto kind : {syscalls::SampleKind::dstat, syscalls::SampleKind::nvidia}) {
        for (const std::string_view key : syscalls::usual_keys(kind)) {
            fields.push_back({key, "float"});
        }
    }
    return fields;
}

std::string session_key(std::string_view session) {
    std::string key = lower_case(session.substr(0, longest_key));
    std::ranges::replace_if(key, [](char c) { return !is_plain(c); }, '_');
    // No unchanged name has a tilde.
    return key == session ? key : key + '~' + sha256(session).substr(0, digest_digits);
}

std::string index_name(std::string_view session) {
    return std::string(index_prefix) + session_key(session);
}

void check_index_name(const std::string& name) {
    if (name.empty() || name.size() > longest_index_name || contains("_-+.", name.substr(0, 1)) ||
        !std::ranges::all_of(name, [](char c) { return is_plain(c) || c == '~'; })) {
        throw bad_value("--index", name,
                        "use up to 255 small letters, digits, _, - and dots, starting with a letter or a digit");
    }
}

} // namespace iosage::search
