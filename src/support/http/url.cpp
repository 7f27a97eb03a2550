#include "support/http/url.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "support/http/libcurl.h"

namespace iosage::http {
namespace {

/// Frees a text that libcurl made. Null gives an empty one.
std::string take_text(char* text) {
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, IOSAGE_FUNCTION(curl(), curl_free));
    return text == nullptr ? "" : text;
}

std::string spelled(const Url& url, std::string_view user) {
    return fmt::format("{}://{}{}{}{}{}", url.scheme, user, url.host, url.port.empty() ? "" : ":", url.port, url.path);
}

} // namespace

std::string Url::shown() const {
    return spelled(*this, "");
}

std::string Url::whole() const {
    return spelled(*this, credentials.empty() ? "" : credentials + '@') + (query.empty() ? "" : '?' + query);
}

bool Url::is_loopback() const {
    // What only looks like an address, such as 127.0.0.1.1, is a name that may lead anywhere.
    in_addr address{};
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &address) == 1);
}

Url parse_url(std::string_view text, std::string_view source, std::string_view help) {
    const auto refusal = [&](std::string_view cause) { return Error(ErrorKind::usage, source, cause, help); };
    text = trim(text);
    const std::string lower = lower_case(text);
    if (!lower.starts_with("http://") && !lower.starts_with("https://")) {
        throw refusal("the URL must start with http:// or https://");
    }
    if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c > '~' || c == '\\'; })) {
        throw refusal("the URL holds a blank or another character that needs percent-encoding");
    }
    // Otherwise a part of a password would be taken for the host or the path, and be shown.
    if (contains(text, "@") && text.find_first_of("/?#@", text.find("//") + 2) < text.rfind('@')) {
        throw refusal("the URL has a /, ?, # or @ before its last @, which needs percent-encoding");
    }
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(IOSAGE_FUNCTION(curl(), curl_url)(),
                                                                     IOSAGE_FUNCTION(curl(), curl_url_cleanup));
    const auto part = [&](CURLUPart name) {
        char* value = nullptr;
        IOSAGE_FUNCTION(curl(), curl_url_get)(parsed.get(), name, &value, CURLU_NO_DEFAULT_PORT);
        return take_text(value);
    };
    const CURLUcode code =
        IOSAGE_FUNCTION(curl(), curl_url_set)(parsed.get(), CURLUPART_URL, std::string(text).c_str(), 0);
    if (code == CURLUE_BAD_PORT_NUMBER || part(CURLUPART_PORT) == "0") {
        throw refusal("the URL's port is not a number from 1 to 65535");
    }
    // An unset variable leaves "http:///v1", where libcurl takes the path for the host.
    if (code != CURLUE_OK || lower.starts_with(part(CURLUPART_SCHEME) + ":///") || !part(CURLUPART_ZONEID).empty()) {
        throw refusal("the URL names no valid host");
    }
    const std::string password = part(CURLUPART_PASSWORD);
    const std::string path = part(CURLUPART_PATH);
    return {.scheme = part(CURLUPART_SCHEME),
            .credentials = part(CURLUPART_USER) + (password.empty() ? "" : ':' + password),
            .host = lower_case(part(CURLUPART_HOST)),
            .port = part(CURLUPART_PORT),
            .path = path.substr(0, path.find_last_not_of('/') + 1),
            .query = part(CURLUPART_QUERY)};
}

std::string percent_encoded(const std::string& text) {
    return take_text(IOSAGE_FUNCTION(curl(), curl_easy_escape)(nullptr, text.c_str(), static_cast<int>(text.size())));
}

void refuse_clear_text(const Url& url) {
    const std::string allowed = lower_case(environment_variable("IOSAGE_CLEAR_TEXT_HOSTS").value_or(""));
    const auto is_this = [&](std::string_view host) { return trim(host) == url.host; };
    if (url.scheme != "https" && !url.is_loopback() && std::ranges::none_of(split(allowed, ','), is_this)) {
        throw Error(ErrorKind::usage, url.shown(), "the key or login would cross the network in clear text",
                    fmt::format("use https or an ssh tunnel; if you trust that network, set IOSAGE_CLEAR_TEXT_HOSTS={}",
                                url.host));
    }
}

} // namespace iosage::http
