#include "support/llm/request.h"

#include "base/json_writer.h"
#include "base/node.h"

namespace iosage::llm {
namespace {

/// Keeps the order of keys, which is the order in which a constrained model writes them.
void write_node(JsonWriter& json, const Node& node) {
    switch (node.type()) {
    case Node::Type::null:
        json.null();
        break;
    case Node::Type::flag:
        json.value(node.flag());
        break;
    case Node::Type::number:
        json.value(node.number());
        break;
    case Node::Type::text:
        json.value(node.text());
        break;
    case Node::Type::list:
        json.begin_array();
        for (const Node& item : node.items()) {
            write_node(json, item);
        }
        json.end_array();
        break;
    case Node::Type::table:
        json.begin_object();
        for (const Node& member : node.members()) {
            write_node(json.key(member.key()), member);
        }
        json.end_object();
        break;
    }
}

void write_schema(JsonWriter& json, WireFormat format, const Node& schema) {
    if (format == WireFormat::anthropic) {
        json.key("output_config").begin_object().key("format").begin_object().field("type", "json_schema");
    } else {
        json.key("response_format").begin_object().field("type", "json_schema");
        json.key("json_schema").begin_object().field("name", "reply").field("strict", true);
    }
    write_node(json.key("schema"), schema);
    json.end_object().end_object();
}

http::HttpRequest addressed_to(const Endpoint& endpoint) {
    http::HttpRequest request{endpoint.url, {"Accept: application/json"}, std::nullopt, endpoint.timeout_seconds};
    if (endpoint.format == WireFormat::anthropic) {
        request.headers.emplace_back("anthropic-version: 2023-06-01");
    }
    if (!endpoint.key.empty()) {
        request.headers.push_back(
            (endpoint.key_header == KeyHeader::bearer ? "Authorization: Bearer " : "x-api-key: ") + endpoint.key);
    }
    return request;
}

std::string request_body(const Endpoint& endpoint, const ChatRequest& request) {
    std::string body;
    JsonWriter json(body, JsonWriter::Layout::one_line);
    json.begin_object();
    if (!endpoint.model.empty()) {
        json.field("model", endpoint.model);
    }
    json.field(endpoint.limit_field, endpoint.max_tokens);
    // Several recent models refuse any temperature but their own.
    if (endpoint.temperature) {
        json.field("temperature", *endpoint.temperature);
    }
    if (!request.system.empty() && endpoint.format == WireFormat::anthropic) {
        json.field("system", request.system);
    }
    json.key("messages").begin_array();
    if (!request.system.empty() && endpoint.format == WireFormat::openai) {
        json.begin_object().field("role", "system").field("content", request.system).end_object();
    }
    json.begin_object().field("role", "user").field("content", request.user).end_object().end_array();
    if (!request.json_schema.empty()) {
        write_schema(json, endpoint.format, parse_json(request.json_schema, "the reply's schema"));
    }
    json.end_object();
    return body;
}

} // namespace

http::HttpRequest chat_request(const Endpoint& endpoint, const ChatRequest& request) {
    http::HttpRequest post = addressed_to(endpoint);
    post.headers.emplace_back("Content-Type: application/json");
    post.body = request_body(endpoint, request);
    return post;
}

http::HttpRequest models_request(const Endpoint& endpoint) {
    http::HttpRequest get = addressed_to(endpoint);
    std::string& path = get.url.path;
    path = path.substr(0, path.rfind(endpoint.format == WireFormat::openai ? "/chat/completions" : "/messages"));
    path += "/models";
    return get;
}

} // namespace iosage::llm
