#include "support/http/http.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <exception>
#include <new>

#include "base/child_process.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "support/http/libcurl.h"

namespace iosage::http {
namespace {

/// The SDKs allow 5 s, which one unresponsive name server uses up.
constexpr long connect_milliseconds = 10'000;
constexpr double longest_timeout_seconds = 7 * 24 * 3600;
constexpr std::string_view install_help = "install libcurl4 (Debian, Ubuntu) or libcurl (conda-forge)";

struct Exchange {
    const HttpRequest& request;
    HttpResponse response{};
    std::exception_ptr stop{};
};

/// Hands libcurl's bytes to `take`. Any count but the one given stops the transfer.
template <bool (*take)(Exchange&, std::string_view)>
std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* exchange) noexcept {
    try {
        return take(*static_cast<Exchange*>(exchange), {data, count}) ? count : 0;
    } catch (const std::bad_alloc&) {
        return 0;
    }
}

int check_stop(void* data, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
               curl_off_t /*sent*/) noexcept {
    Exchange& exchange = *static_cast<Exchange*>(data);
    try {
        exchange.request.check_stop();
    } catch (...) {
        exchange.stop = std::current_exception();
    }
    return exchange.stop ? 1 : 0;
}

bool take_body(Exchange& exchange, std::string_view bytes) {
    exchange.response.body += bytes;
    return exchange.response.body.size() <= exchange.request.most_bytes;
}

bool take_header(Exchange& exchange, std::string_view line) {
    HttpResponse& response = exchange.response;
    if (line.starts_with("HTTP/")) {
        // What came before was a proxy's answer, or an interim one.
        response.headers.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
        response.headers[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return response.headers.size() <= limits::reply_headers;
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

HeaderList header_list(std::vector<std::string> headers) {
    // Otherwise libcurl asks leave to send a long body, which not every server answers.
    headers.emplace_back("Expect:");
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

/// The file of certificate authorities for a libcurl that was installed with IOSage, and so knows nothing of this
/// system: the system's own file, or else the one that came with it. Empty for any other libcurl.
std::optional<std::string> default_authorities() {
    std::string shipped = component_path("cacert.pem");
    if (::access(shipped.c_str(), R_OK) != 0) {
        return std::nullopt;
    }
    // Red Hat's, Debian's and SUSE's. They are kept up to date, and hold a site's own authorities.
    for (const char* path :
         {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem"}) {
        if (::access(path, R_OK) == 0) {
            return path;
        }
    }
    return shipped;
}

std::optional<std::string> trusted_authorities(const HttpRequest& request) {
    if (!request.ca_file.empty()) {
        return request.ca_file;
    }
    // The curl program reads these, but the library does not. As there, CURL_CA_BUNDLE wins.
    const std::optional<std::string> bundle = environment_variable("CURL_CA_BUNDLE");
    const std::optional<std::string> named = bundle ? bundle : environment_variable("SSL_CERT_FILE");
    return named ? named : default_authorities();
}

/// Some TLS libraries raise SIGPIPE when the server hangs up, which must not end the program.
CURLcode perform_without_sigpipe(CURL* handle) {
    const auto perform = IOSAGE_FUNCTION(curl(), curl_easy_perform);
    sigset_t pipe{};
    sigset_t before{};
    ::sigemptyset(&pipe);
    ::sigaddset(&pipe, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &pipe, &before);
    const CURLcode code = perform(handle);
    const timespec no_wait{};
    ::sigtimedwait(&pipe, nullptr, &no_wait);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return code;
}

} // namespace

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

std::string HttpResponse::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : std::string();
}

HttpClient::HttpClient()
    : handle_(IOSAGE_FUNCTION(curl(), curl_easy_init)(), IOSAGE_FUNCTION(curl(), curl_easy_cleanup)) {
    if (!handle_) {
        throw std::bad_alloc();
    }
}

HttpResponse HttpClient::send(const HttpRequest& request) {
    Exchange exchange{request};
    std::array<char, CURL_ERROR_SIZE> failure{};
    const HeaderList headers = header_list(request.headers);
    // The options point into this frame, so they are reset at its end. The connection stays.
    const std::unique_ptr<CURL, decltype(&curl_easy_reset)> handle(handle_.get(),
                                                                   IOSAGE_FUNCTION(curl(), curl_easy_reset));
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
    set(CURLOPT_WRITEDATA, &exchange);
    set(CURLOPT_HEADERFUNCTION, &receive<take_header>);
    set(CURLOPT_HEADERDATA, &exchange);
    if (request.url.is_loopback()) {
        set(CURLOPT_PROXY, "");
    }
    if (const auto bundle = trusted_authorities(request); bundle && request.url.scheme == "https") {
        set(CURLOPT_CAINFO, bundle->c_str());
    }
    if (!request.method.empty()) {
        set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
        set(CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
    }
    if (!request.user.empty()) {
        set(CURLOPT_USERNAME, request.user.c_str());
        set(CURLOPT_PASSWORD, request.password.c_str());
    }
    if (request.check_stop) {
        set(CURLOPT_XFERINFOFUNCTION, &check_stop);
        set(CURLOPT_XFERINFODATA, &exchange);
        set(CURLOPT_NOPROGRESS, 0L);
    }
    if (request.body) {
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
        set(CURLOPT_POSTFIELDS, request.body->data());
    }

    const CURLcode code = perform_without_sigpipe(handle.get());
    if (exchange.stop) {
        std::rethrow_exception(exchange.stop);
    }
    HttpResponse response = std::move(exchange.response);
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

} // namespace iosage::http
