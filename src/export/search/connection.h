#pragma once

#include "base/node.h"
#include "export/search/server.h"
#include "support/http/http.h"

namespace iosage::search {

/// A failure that any further request to the server would meet as well.
class ServerUnusable : public Error {
public:
    using Error::Error;
};

struct Request {
    std::string method;
    /// Below the server's URL, percent-encoded, with any query.
    std::string path;
    std::optional<std::string> body{};
    std::string content_type = "application/json";
};

/// Talks to a server for one thread. Every request must be safe to repeat.
class Connection {
public:
    /// `check_stop` is called while waiting; what it throws is passed on. `server` must outlive this.
    /// A server that never answered is not waited for, since its address is probably wrong.
    Connection(const Server& server, std::function<void()> check_stop, bool has_answered = false);

    /// Repeats the request while its failure may pass. Throws ServerUnusable if that lasts, or the login fails.
    http::HttpResponse send(const Request& request);
    /// The JSON of a successful answer. `action` completes "cannot ...".
    Node ask(const Request& request, std::string_view action);
    [[nodiscard]] Node read(const http::HttpResponse& response, std::string_view action) const;
    [[nodiscard]] Error refusal(const http::HttpResponse& response, std::string_view action) const;

    /// Waits before another attempt, and counts it. Throws ServerUnusable if there have been enough.
    void await_retry(int attempts, const http::HttpResponse& response, const std::string& failure);
    /// The server's account of an error, fit for a message.
    [[nodiscard]] std::string reason(const Node& error) const;
    [[nodiscard]] std::string reason(const http::HttpResponse& response) const;

    [[nodiscard]] const Server& server() const { return server_; }
    [[nodiscard]] std::uint64_t retries() const { return retries_; }

private:
    [[nodiscard]] std::string excerpt(const std::string& text) const;
    void refuse_lasting_failure(const http::HttpResponse& response) const;

    const Server& server_;
    std::function<void()> check_stop_;
    bool has_answered_;
    http::HttpClient client_;
    std::uint64_t retries_ = 0;
};

std::string json_string(std::string_view text);

} // namespace iosage::search
