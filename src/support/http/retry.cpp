#include "support/http/retry.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

#include "base/text.h"

namespace iosage::http {
namespace {

std::optional<double> stated_delay(const HttpResponse& response) {
    if (const auto milliseconds = parse_real(response.header("retry-after-ms"))) {
        return *milliseconds / 1000;
    }
    if (const auto seconds = parse_real(response.header("retry-after"))) {
        return seconds;
    }
    if (const auto date = parse_http_date(response.header("retry-after"))) {
        // The server's own clock is the better one to count from.
        return static_cast<double>(*date - parse_http_date(response.header("date")).value_or(std::time(nullptr)));
    }
    return std::nullopt;
}

} // namespace

std::optional<double> requested_delay(const HttpResponse& response) {
    const std::optional<double> seconds = stated_delay(response);
    return seconds && std::isfinite(*seconds) && *seconds > 0 ? seconds : std::nullopt;
}

double backoff_delay(double first, double longest, int attempts) {
    // Clients that failed together should not come back together.
    std::random_device random;
    return std::min(std::ldexp(first, attempts - 1), longest) * std::uniform_real_distribution(0.75, 1.0)(random);
}

} // namespace iosage::http
