#include "export/search/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/calendar.h"
#include "base/json_writer.h"
#include "base/limits.h"
#include "base/text.h"
#include "support/http/failure.h"

namespace iosage::search {
namespace {

constexpr double noticeable_seconds = 3;
constexpr std::string_view address_help =
    "check the URL: --to takes the search server (often port 9200), --dashboards the web interface (often 5601)";

http::HttpRequest addressed(const Server& server, const Request& request) {
    http::HttpRequest http{server.url, server.headers, request.body, server.retries.timeout_seconds, request.method};
    http.url.path += request.path;
    http.headers.emplace_back("Accept: application/json");
    if (request.body) {
        http.headers.push_back("Content-Type: " + request.content_type);
    }
    if (!server.credentials.api_key.empty()) {
        http.headers.push_back("Authorization: ApiKey " + server.credentials.api_key);
    }
    http.user = server.credentials.user;
    http.password = server.credentials.password;
    http.ca_file = server.ca_file;
    http.most_bytes = limits::search_reply_bytes;
    return http;
}

std::optional<Node> json_object(const std::string& text) {
    try {
        Node node = parse_json(text, "the reply");
        return node.type() == Node::Type::table ? std::optional(std::move(node)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Search servers nest types and reasons; dashboard servers give a message.
void collect_words(const Node& error, std::vector<std::string>& words) {
    if (error.type() == Node::Type::text) {
        words.push_back(error.text());
    } else if (error.type() == Node::Type::table) {
        for (const char* key : {"error", "type", "reason", "message", "caused_by"}) {
            if (const Node* part = error.find(key)) {
                collect_words(*part, words);
            }
        }
    }
}

} // namespace

Connection::Connection(const Server& server, std::function<void()> check_stop, bool has_answered)
    : server_(server), check_stop_(std::move(check_stop)), has_answered_(has_answered) {}

void Connection::refuse_lasting_failure(const http::HttpResponse& response) const {
    const auto unusable = [&](std::string_view cause, std::string_view help) {
        return ServerUnusable(ErrorKind::io, server_.url.shown(), cause, help);
    };
    if (response.transfer == http::Transfer::untrusted) {
        throw unusable("the server's certificate cannot be verified: " + response.failure,
                       "name its authority's PEM file with --ca-file, and use the host name in the certificate");
    }
    if (response.transfer == http::Transfer::oversized) {
        throw unusable("the reply is larger than " + format_bytes(limits::search_reply_bytes), address_help);
    }
    if (response.transfer != http::Transfer::complete && !has_answered_) {
        throw unusable("no answer: " + response.failure,
                       "check that the server runs, its port, and whether it speaks http or https");
    }
    if (response.status == 401) {
        throw unusable(server_.credentials.is_set() ? "the server refuses the login" : "the server asks for a login",
                       "check IOSAGE_SEARCH_USER and IOSAGE_SEARCH_PASSWORD, or IOSAGE_SEARCH_API_KEY");
    }
    if (response.status / 100 == 3) {
        throw unusable("the server redirects to " + excerpt(response.header("location")),
                       "give the final URL; redirects are not followed, so that the login goes nowhere else");
    }
}

http::HttpResponse Connection::send(const Request& request) {
    http::HttpRequest http = addressed(server_, request);
    http.check_stop = check_stop_;
    for (int attempts = 1;; ++attempts) {
        http::HttpResponse response = client_.send(http);
        has_answered_ = has_answered_ || response.status != 0;
        refuse_lasting_failure(response);
        const bool is_complete = response.transfer == http::Transfer::complete;
        if (is_complete && !http::may_pass(response.status)) {
            return response;
        }
        await_retry(attempts, response, is_complete ? reason(response) : response.failure);
    }
}

void Connection::await_retry(int attempts, const http::HttpResponse& response, const std::string& failure) {
    const RetryPolicy& retries = server_.retries;
    if (attempts >= retries.attempts) {
        throw ServerUnusable(ErrorKind::io, server_.url.shown(),
                             fmt::format("gave up after {} attempts: {}", attempts, failure),
                             "run the command again when the server is well; nothing will be doubled");
    }
    const double delay =
        std::max(http::backoff_delay(retries.first_delay, retries.longest_delay, attempts),
                 std::min(http::requested_delay(response).value_or(0), retries.longest_requested_delay));
    if (server_.on_long_wait && (delay >= noticeable_seconds || response.transfer == http::Transfer::timed_out)) {
        server_.on_long_wait(
            fmt::format("{}: {}; trying again in {}", server_.url.shown(), failure, format_seconds(delay)));
    }
    for (const Stopwatch waited; waited.seconds() < delay;) {
        if (check_stop_) {
            check_stop_();
        }
        std::this_thread::sleep_for(std::chrono::duration<double>(std::min(delay, 0.02)));
    }
    ++retries_;
}

Node Connection::ask(const Request& request, std::string_view action) {
    return read(send(request), action);
}

Node Connection::read(const http::HttpResponse& response, std::string_view action) const {
    if (response.status / 100 != 2) {
        throw refusal(response, action);
    }
    std::optional<Node> reply = json_object(response.body);
    if (!reply) {
        throw ServerUnusable(ErrorKind::foreign, server_.url.shown(),
                             fmt::format("cannot {}: the reply is no JSON object: {}", action, excerpt(response.body)),
                             address_help);
    }
    return std::move(*reply);
}

Error Connection::refusal(const http::HttpResponse& response, std::string_view action) const {
    std::string_view help = "the server's log may say more";
    if (response.status == 403) {
        help = "ask for the right to do this, or check that the server's disk is not full";
    } else if (response.status == 404 || response.status == 405 || contains(response.body, "no handler found")) {
        help = address_help;
    }
    return {ErrorKind::io, server_.url.shown(), fmt::format("cannot {}: {}", action, reason(response)), help};
}

std::string Connection::excerpt(const std::string& text) const {
    return http::excerpt(server_.credentials.hidden_in(text));
}

std::string Connection::reason(const Node& error) const {
    std::vector<std::string> words;
    collect_words(error, words);
    return excerpt(join(words, ": "));
}

std::string Connection::reason(const http::HttpResponse& response) const {
    const std::optional<Node> error = json_object(response.body);
    const std::string words = error ? reason(*error) : excerpt(response.body);
    return fmt::format("HTTP {}{}{}", response.status, words.empty() ? "" : ", ", words);
}

std::string json_string(std::string_view text) {
    std::string json;
    JsonWriter(json).value(text);
    return json;
}

} // namespace iosage::search
