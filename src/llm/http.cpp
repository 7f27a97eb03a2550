#include "llm/http.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <new>

#include "base/environment.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace iosage::llm {
namespace {

/// The SDKs allow 5 s, which one unresponsive name server uses up.
constexpr long connect_milliseconds = 10'000;
constexpr double longest_timeout_seconds = 7 * 24 * 3600;
constexpr std::size_t most_headers = 256;
constexpr std::string_view install_help = "install libcurl4 (Debian, Ubuntu) or libcurl (conda-forge)";

const SharedLibrary& curl() {
    static const SharedLibrary library = [] {
        SharedLibrary opened("libcurl", {IOSAGE_CURL_LIBRARY, "libcurl.so.4", "libcurl-gnutls.so.4"}, install_help);
        // Before version 7.84 this is not thread-safe, so it cannot be left to the first request.
        if (IOSAGE_FUNCTION(opened, curl_global_init)(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
            throw Error(ErrorKind::unsupported, "libcurl", "the library failed to start", install_help);
        }
        return opened;
    }();
    return library;
}

/// Hands libcurl's bytes to `take`. Any count but the one given stops the transfer.
template <bool (*take)(HttpResponse&, std::string_view)>
std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* response) noexcept {
    try {
        return take(*static_cast<HttpResponse*>(response), {data, count}) ? count : 0;
    } catch (const std::bad_alloc&) {
        return 0;
    }
}

bool take_body(HttpResponse& response, std::string_view bytes) {
    response.body += bytes;
    return response.body.size() <= most_response_bytes;
}

bool take_header(HttpResponse& response, std::string_view line) {
    if (line.starts_with("HTTP/")) {
        // What came before was a proxy's answer, or an interim one.
        response.headers.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
        response.headers[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return response.headers.size() <= most_headers;
}

Transfer transfer_of(CURLcode code, bool was_sent) {
    switch (code) {
    case CURLE_OK:
        return Transfer::complete;
    case CURLE_WRITE_ERROR:
        return Transfer::oversized;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return Transfer::untrusted;
    case CURLE_OPERATION_TIMEDOUT:
        return was_sent ? Transfer::timed_out : Transfer::no_connection;
    default:
        return was_sent ? Transfer::broken : Transfer::no_connection;
    }
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList header_list(const std::vector<std::string>& headers) {
    HeaderList list(nullptr, IOSAGE_FUNCTION(curl(), curl_slist_free_all));
    for (const std::string& header : headers) {
        curl_slist* head = IOSAGE_FUNCTION(curl(), curl_slist_append)(list.get(), header.c_str());
        if (head == nullptr) {
            throw std::bad_alloc();
        }
        if (!list) {
            list.reset(head);
        }
    }
    return list;
}

} // namespace

std::string HttpResponse::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : std::string();
}

HttpResponse send(const HttpRequest& request) {
    HttpResponse response;
    std::array<char, CURL_ERROR_SIZE> failure{};
    const HeaderList headers = header_list(request.headers);
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(IOSAGE_FUNCTION(curl(), curl_easy_init)(),
                                                                     IOSAGE_FUNCTION(curl(), curl_easy_cleanup));
    if (!handle) {
        throw std::bad_alloc();
    }
    const auto set = [&](CURLoption option, auto value) {
        if (IOSAGE_FUNCTION(curl(), curl_easy_setopt)(handle.get(), option, value) != CURLE_OK) {
            throw Error(ErrorKind::unsupported, "libcurl",
                        fmt::format("the library refuses option {}", static_cast<int>(option)), install_help);
        }
    };
    set(CURLOPT_URL, request.url.whole().c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_USERAGENT, "iosage");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, connect_milliseconds);
    set(CURLOPT_TIMEOUT_MS, std::lround(std::clamp(request.timeout_seconds, 0.001, longest_timeout_seconds) * 1000));
    set(CURLOPT_ERRORBUFFER, failure.data());
    set(CURLOPT_WRITEFUNCTION, &receive<take_body>);
    set(CURLOPT_WRITEDATA, &response);
    set(CURLOPT_HEADERFUNCTION, &receive<take_header>);
    set(CURLOPT_HEADERDATA, &response);
    if (request.url.is_loopback()) {
        set(CURLOPT_PROXY, "");
    }
    // The curl program reads these, but the library does not. As there, CURL_CA_BUNDLE wins.
    for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
        if (const auto bundle = environment_variable(variable); bundle && request.url.scheme == "https") {
            set(CURLOPT_CAINFO, bundle->c_str());
        }
    }
    if (request.body) {
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
        set(CURLOPT_POSTFIELDS, request.body->data());
    }

    const CURLcode code = IOSAGE_FUNCTION(curl(), curl_easy_perform)(handle.get());
    const auto number = [&](CURLINFO name) {
        long value = 0;
        IOSAGE_FUNCTION(curl(), curl_easy_getinfo)(handle.get(), name, &value);
        return value;
    };
    response.status = static_cast<int>(number(CURLINFO_RESPONSE_CODE));
    response.transfer = transfer_of(code, number(CURLINFO_REQUEST_SIZE) > 0);
    if (code != CURLE_OK) {
        response.failure = failure[0] != '\0' ? failure.data() : IOSAGE_FUNCTION(curl(), curl_easy_strerror)(code);
    }
    return response;
}

std::optional<std::int64_t> parse_http_date(const std::string& text) {
    const std::int64_t seconds = IOSAGE_FUNCTION(curl(), curl_getdate)(text.c_str(), nullptr);
    return seconds >= 0 ? std::optional(seconds) : std::nullopt;
}

} // namespace iosage::llm
