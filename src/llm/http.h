#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "llm/url.h"

namespace iosage::llm {

/// A reply of 100,000 tokens takes less than 1 MiB.
inline constexpr std::size_t most_response_bytes = 4 * MiB;

struct HttpRequest {
    Url url;
    /// Each "Name: value".
    std::vector<std::string> headers;
    /// Sent by POST; without one, the request is a GET.
    std::optional<std::string> body;
    double timeout_seconds = 0;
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

/// Follows no redirect, and reaches this machine without a proxy. Throws only if libcurl is unusable.
HttpResponse send(const HttpRequest& request);

/// In seconds since 1970.
std::optional<std::int64_t> parse_http_date(const std::string& text);

} // namespace iosage::llm
