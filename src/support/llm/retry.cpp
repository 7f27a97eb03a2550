#include "support/llm/retry.h"

#include "support/http/retry.h"

namespace iosage::llm {
namespace {

constexpr int most_attempts = 3;
constexpr double first_delay = 0.5;
constexpr double longest_anthropic_delay = 60;
constexpr double longest_openai_delay = 120;

bool may_pass(const http::HttpResponse& response, const Answer& answer) {
    if (answer.outcome == Outcome::undelivered) {
        return response.transfer != http::Transfer::oversized && response.transfer != http::Transfer::untrusted;
    }
    if (answer.outcome != Outcome::rejected || rejection_of(answer) == Rejection::quota) {
        return false;
    }
    if (const std::string advice = response.header("x-should-retry"); advice == "true" || advice == "false") {
        return advice == "true";
    }
    return answer.status == 408 || answer.status == 409 || answer.status == 429 || answer.status >= 500;
}

} // namespace

std::optional<double> retry_delay(WireFormat format, const http::HttpResponse& response, const Answer& answer,
                                  int attempts) {
    if (attempts >= most_attempts || !may_pass(response, answer)) {
        return std::nullopt;
    }
    if (const std::optional<double> requested = http::requested_delay(response)) {
        if (format == WireFormat::openai) {
            return *requested <= longest_openai_delay ? requested : std::nullopt;
        }
        if (*requested <= longest_anthropic_delay) {
            return requested;
        }
    }
    return http::backoff_delay(first_delay, longest_anthropic_delay, attempts);
}

} // namespace iosage::llm
