#include "support/http/url.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace iosage::http {
namespace {

/// Removes the first `separator` and all after it from `text`, and returns the latter.
std::string_view cut_at(std::string_view& text, char separator) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) {
        return {};
    }
    const std::string_view tail = text.substr(at + 1);
    text = text.substr(0, at);
    return tail;
}

bool is_host(std::string_view host) {
    if (host.size() > 2 && host.starts_with('[') && host.ends_with(']')) {
        return host.find_first_not_of("0123456789abcdef:.", 1) == host.size() - 1;
    }
    return !host.empty() &&
           std::ranges::all_of(host, [](char c) { return is_letter(c) || is_digit(c) || contains("-._", {&c, 1}); });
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
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

Url parse_url(std::string_view text, std::string_view source, std::string_view help) {
    const auto refusal = [&](std::string_view cause) { return Error(ErrorKind::usage, source, cause, help); };
    text = trim(text);
    Url url;
    const std::size_t scheme_end = text.find("://");
    url.scheme = lower_case(text.substr(0, scheme_end));
    if (scheme_end == std::string_view::npos || (url.scheme != "http" && url.scheme != "https")) {
        throw refusal("the URL must start with http:// or https://");
    }
    if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c > '~' || c == '\\'; })) {
        throw refusal("the URL holds a blank or another character that needs percent-encoding");
    }
    text.remove_prefix(scheme_end + 3);
    const std::size_t at_sign = text.rfind('@');
    if (at_sign != std::string_view::npos) {
        url.credentials = text.substr(0, at_sign);
        text.remove_prefix(at_sign + 1);
        // Otherwise libcurl and we could disagree on which part is the host.
        if (url.credentials.find_first_of("/?#@") != std::string::npos) {
            throw refusal("the URL has a /, ?, # or @ before its last @, which needs percent-encoding");
        }
    }
    cut_at(text, '#');
    url.query = cut_at(text, '?');
    url.path = '/' + std::string(cut_at(text, '/'));
    url.path.erase(url.path.find_last_not_of('/') + 1);

    if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
        const std::uint64_t port = parse_unsigned(text.substr(colon + 1)).value_or(0);
        if (port == 0 || port > UINT16_MAX) {
            throw refusal("the URL's port is not a number from 1 to 65535");
        }
        url.port = port == (url.scheme == "https" ? 443 : 80) ? "" : std::to_string(port);
        text = text.substr(0, colon);
    }
    url.host = lower_case(text);
    if (!is_host(url.host)) {
        throw refusal("the URL names no valid host");
    }
    return url;
}

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (const char c : text) {
        if (is_letter(c) || is_digit(c) || contains("-._~", {&c, 1})) {
            encoded += c;
        } else {
            encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
        }
    }
    return encoded;
}

} // namespace iosage::http
