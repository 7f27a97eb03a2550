#include "llm/retry.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

#include "base/text.h"

namespace iosage::llm {
namespace {

constexpr int most_attempts = 3;
constexpr double first_delay = 0.5;
constexpr double longest_anthropic_delay = 60;
constexpr double longest_openai_delay = 120;

bool may_pass(const HttpResponse& response, const Answer& answer) {
    if (answer.outcome == Outcome::undelivered) {
        return response.transfer != Transfer::oversized && response.transfer != Transfer::untrusted;
    }
    if (answer.outcome != Outcome::rejected || rejection_of(answer) == Rejection::quota) {
        return false;
    }
    if (const std::string advice = response.header("x-should-retry"); advice == "true" || advice == "false") {
        return advice == "true";
    }
    return answer.status == 408 || answer.status == 409 || answer.status == 429 || answer.status >= 500;
}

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

std::optional<double> retry_delay(WireFormat format, const HttpResponse& response, const Answer& answer, int attempts) {
    if (attempts >= most_attempts || !may_pass(response, answer)) {
        return std::nullopt;
    }
    if (const std::optional<double> requested = requested_delay(response)) {
        if (format == WireFormat::openai) {
            return *requested <= longest_openai_delay ? requested : std::nullopt;
        }
        if (*requested <= longest_anthropic_delay) {
            return requested;
        }
    }
    // Clients that failed together should not come back together.
    std::random_device random;
    return std::ldexp(first_delay, attempts - 1) * std::uniform_real_distribution(0.75, 1.0)(random);
}

} // namespace iosage::llm
