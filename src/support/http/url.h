#pragma once

#include <string>
#include <string_view>

namespace iosage::http {

/// An http or https URL, spelled so that equal addresses compare equal.
struct Url {
    std::string scheme;
    std::string credentials;
    std::string host;
    std::string port; ///< Empty for the scheme's own.
    std::string path; ///< Without a trailing slash.
    std::string query;

    /// Without credentials and query, either of which may hold a secret.
    [[nodiscard]] std::string shown() const;
    [[nodiscard]] std::string whole() const;
    [[nodiscard]] bool is_loopback() const;
};

/// By libcurl, so the host and the path are those that a request will reach.
/// Errors name `source`, and never quote the text: in a malformed URL, a password can be anywhere.
Url parse_url(std::string_view text, std::string_view source, std::string_view help);

/// Any text as one part of a path or a query.
std::string percent_encoded(const std::string& text);

/// For a request with a key or a login. Throws a usage Error if that would cross a network unencrypted, unless the user
/// has named the host in IOSAGE_CLEAR_TEXT_HOSTS.
void refuse_clear_text(const Url& url);

} // namespace iosage::http
