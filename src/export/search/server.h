#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/http/url.h"

namespace iosage::search {

struct Credentials {
    std::string user;
    std::string password;
    std::string api_key;

    /// Throws a usage Error if the variables contradict each other.
    static Credentials from_environment();
    [[nodiscard]] bool is_set() const { return !user.empty() || !api_key.empty(); }
    /// A server's words without any of these.
    [[nodiscard]] std::string hidden_in(std::string text) const;
};

/// The defaults wait about a minute and a half in all, which outlasts the restart of a node.
struct RetryPolicy {
    int attempts = 10;
    double first_delay = 0.25;
    double longest_delay = 30;
    double longest_requested_delay = 300;
    double timeout_seconds = 120;
};

/// A search server or a dashboard server, and how to talk to it.
struct Server {
    http::Url url;
    Credentials credentials{};
    std::string ca_file{};
    /// Sent with each request.
    std::vector<std::string> headers{};
    RetryPolicy retries{};
    /// Told of waits that are long enough to notice, on any thread.
    std::function<void(const std::string&)> on_long_wait{};
};

/// With the login of the environment, which is refused if it would travel in clear text.
Server server_named(std::string_view url, std::string_view option, int usual_port);

/// Refuses a URL that may hold a secret. Errors name `option`.
http::Url parse_server_url(std::string_view text, std::string_view option, int usual_port);

} // namespace iosage::search
