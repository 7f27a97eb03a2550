#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.h"
#include "support/http/url.h"

namespace iosage::http {

struct HttpRequest {
    Url url;
    /// Each "Name: value".
    std::vector<std::string> headers;
    std::optional<std::string> body;
    double timeout_seconds = 0;
    /// If empty, POST with a body and GET without.
    std::string method{};
    /// For Basic authentication.
    std::string user{};
    std::string password{};
    /// The authorities to trust; if empty, those that the environment names, or the system's.
    std::string ca_file{};
    std::size_t most_bytes = limits::reply_bytes;
    /// Called about once a second or more often. What it throws ends the transfer and is passed on.
    std::function<void()> check_stop{};
};

enum class Transfer { complete, no_connection, untrusted, timed_out, broken, oversized };

struct HttpResponse {
    Transfer transfer = Transfer::complete;
    /// libcurl's words for a transfer that is not complete.
    std::string failure;
    int status = 0;
    /// The names are in lower case.
    std::map<std::string, std::string> headers;
    std::string body;

    /// Empty if it was not sent.
    [[nodiscard]] std::string header(const std::string& name) const;
};

/// Keeps its connection open between requests. For one thread at a time.
class HttpClient {
public:
    /// Throws if libcurl is unusable.
    HttpClient();

    /// Verifies certificates, follows no redirect, and reaches this machine without a proxy.
    HttpResponse send(const HttpRequest& request);

private:
    std::unique_ptr<void, void (*)(void*)> handle_;
};

/// In seconds since 1970.
std::optional<std::int64_t> parse_http_date(const std::string& text);

} // namespace iosage::http
