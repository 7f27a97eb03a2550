#include "export/search/server.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "export/search/renaming.h"
#include "support/http/failure.h"

namespace iosage::search {
namespace {

constexpr std::string_view hidden = "***";
constexpr std::string_view login_help = "set IOSAGE_SEARCH_USER and IOSAGE_SEARCH_PASSWORD, or IOSAGE_SEARCH_API_KEY";

} // namespace

Credentials Credentials::from_environment() {
    Credentials found{environment_variable("IOSAGE_SEARCH_USER").value_or(""),
                      environment_variable("IOSAGE_SEARCH_PASSWORD").value_or(""),
                      std::string(trim(environment_variable("IOSAGE_SEARCH_API_KEY").value_or("")))};
    if (found.user.empty() != found.password.empty()) {
        throw usage_error("only one of IOSAGE_SEARCH_USER and IOSAGE_SEARCH_PASSWORD is set", login_help);
    }
    if (!found.user.empty() && !found.api_key.empty()) {
        throw usage_error("both IOSAGE_SEARCH_USER and IOSAGE_SEARCH_API_KEY are set", "unset one of them");
    }
    if (std::ranges::any_of(found.api_key, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
        throw usage_error("IOSAGE_SEARCH_API_KEY holds a blank or another character that no key has",
                          "set it to the key's \"encoded\" value alone");
    }
    return found;
}

std::string Credentials::hidden_in(std::string text) const {
    text = http::without_secrets(std::move(text), {password, api_key}, hidden);
    // A proxy's error page may repeat the request's headers, with the password in base 64.
    constexpr std::string_view scheme = "Basic ";
    for (std::size_t at = 0; !user.empty() && (at = text.find(scheme, at)) != std::string::npos;) {
        at += scheme.size();
        text.replace(at, text.find_first_of(" \"<\r\n", at) - at, hidden);
    }
    Renaming names;
    names.add(user, std::string(hidden));
    return names.apply(text);
}

Server server_named(std::string_view url, std::string_view option, int usual_port) {
    Server server{parse_server_url(url, option, usual_port), Credentials::from_environment()};
    if (server.credentials.is_set()) {
        http::refuse_clear_text(server.url);
    }
    return server;
}

http::Url parse_server_url(std::string_view text, std::string_view option, int usual_port) {
    http::Url url = http::parse_url(text, option, fmt::format("write it like https://HOST:{}", usual_port));
    if (!url.credentials.empty() || !url.query.empty()) {
        throw Error(ErrorKind::usage, option,
                    "the URL holds a login or a query, which others can read in the process list",
                    fmt::format("remove it, and {}", login_help));
    }
    return url;
}

} // namespace iosage::search
