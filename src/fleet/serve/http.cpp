#include "fleet/serve/http.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace iosage::serve {
namespace {

/// Takes as long wherever the first difference lies. The token's length is no secret.
bool is_token(std::string_view offered, std::string_view token) {
    if (offered.size() != token.size()) {
        return false;
    }
    volatile unsigned difference = 0;
    for (std::size_t at = 0; at < token.size(); ++at) {
        difference = difference | static_cast<unsigned char>(offered[at] ^ token[at]);
    }
    return difference == 0;
}

/// A foreign page can point its own name at 127.0.0.1. Any port will do, as a tunnel may start at another.
bool is_loopback(std::string_view host) {
    if (const std::size_t colon = host.rfind(':');
        colon != std::string_view::npos && parse_unsigned(host.substr(colon + 1))) {
        host = host.substr(0, colon);
    }
    return host == "127.0.0.1" || host == "[::1]" || lower_case(host) == "localhost";
}

} // namespace

std::string_view Request::parameter(std::string_view name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? std::string_view() : found->second;
}

Response json_response(std::string body) {
    return {.body = std::move(body)};
}

Response error_response(const Refusal& refusal) {
    Response response{.status = refusal.status};
    JsonWriter(response.body, JsonWriter::Layout::one_line).begin_object().field("error", refusal.message).end_object();
    if (refusal.status == 401) {
        response.headers["WWW-Authenticate"] = "Bearer";
    } else if (refusal.status == 405) {
        response.headers["Allow"] = "GET";
    }
    return response;
}

std::string make_token() {
    std::array<std::uint64_t, 2> bits{};
    if (::getentropy(bits.data(), sizeof bits) != 0) {
        throw system_error("the dashboard's token", "draw", errno);
    }
    return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

void check_access(const Request& request, std::string_view token) {
    if (!is_loopback(request.host)) {
        throw Refusal{403, "address the dashboard as 127.0.0.1 or localhost"};
    }
    // No cookies: a browser would send them to every other user's port on this machine.
    constexpr std::string_view scheme = "bearer ";
    const std::string_view header = request.authorization;
    const bool is_bearer = lower_case(header.substr(0, scheme.size())) == scheme;
    if (!is_token(is_bearer ? header.substr(scheme.size()) : request.parameter("token"), token)) {
        throw Refusal{401, "the token is missing or wrong; open the address that iosage fleet serve has printed"};
    }
    if (request.method != "GET") {
        throw Refusal{405, "the dashboard is read-only; use GET"};
    }
}

} // namespace iosage::serve
