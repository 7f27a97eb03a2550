#include "support/llm/failure.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "base/secrets.h"
#include "base/text.h"
#include "support/http/failure.h"

namespace iosage::llm {
namespace {

/// Anything shorter is a stand-in such as "x" or "EMPTY", and removing it would garble the text.
constexpr std::size_t shortest_credential = 6;
constexpr std::string_view address_help = "check --llm-url and --llm-provider, and the proxy in https_proxy";

struct Explanation {
    std::string cause;
    std::string help;
};

bool is_web_page(const Answer& answer) {
    return trim(answer.message).starts_with('<');
}

Explanation explain_transfer(const Endpoint& endpoint, http::Transfer transfer) {
    switch (transfer) {
    case http::Transfer::timed_out:
        return {fmt::format("no reply within {} s", endpoint.timeout_seconds),
                "raise --llm-timeout, or choose a faster model with --llm-model"};
    case http::Transfer::oversized:
        return {fmt::format("the reply is larger than {}", format_bytes(limits::reply_bytes)),
                "check that --llm-url names a model's server"};
    case http::Transfer::untrusted:
        return {"the server's certificate is not trusted",
                "check --llm-url, or name your site's certificates in CURL_CA_BUNDLE"};
    case http::Transfer::broken:
        return {"the connection broke", "try again, and look at the log of the server or the proxy"};
    default:
        return {"cannot connect",
                "check --llm-url and that the server runs; a compute node may need a proxy in https_proxy"};
    }
}

Explanation explain_status(const Endpoint& endpoint, const http::HttpResponse& response, const Answer& answer) {
    const int status = answer.status;
    if (status == 401 || (status == 403 && !is_web_page(answer))) {
        if (endpoint.key.empty()) {
            return {"the server wants a key", fmt::format("set {}", endpoint.key_variable)};
        }
        return {status == 401 ? "the server does not accept the key" : "the server denies access",
                fmt::format("check the key in {}, and that it may use this model", endpoint.key_variable)};
    }
    if (status == 404) {
        return {endpoint.model.empty() ? "the server does not know this path"
                                       : fmt::format("the server lacks this path or the model {}", endpoint.model),
                "check --llm-url and --llm-model; models are retired from time to time"};
    }
    if (status == 429) {
        const std::optional<double> wait = http::requested_delay(response);
        return {"the server's rate limit is reached",
                wait ? fmt::format("try again in {}", format_seconds(*wait)) : "try again later"};
    }
    if (status >= 300 && status < 400) {
        return {"the server redirects the request, which is not followed", "give the final address with --llm-url"};
    }
    if (is_web_page(answer)) {
        return {"a web page came back, perhaps from a proxy", std::string(address_help)};
    }
    if (status >= 500 || status == 408 || status < 300) {
        return {"the server failed", "try again later, or choose another model with --llm-model"};
    }
    return {"the server rejects the request", "check --llm-model and --llm-max-tokens"};
}

Explanation explain_rejection(const Endpoint& endpoint, const http::HttpResponse& response, const Answer& answer) {
    switch (rejection_of(answer)) {
    case Rejection::quota:
        return {"the account's quota or credit is used up",
                "add credit, or choose another provider with --llm-provider"};
    case Rejection::prompt_too_long:
        return {"the prompt is too long for the model",
                "lower --llm-budget or --llm-max-tokens, or give the server a longer context"};
    default:
        return explain_status(endpoint, response, answer);
    }
}

Explanation explain(const Endpoint& endpoint, const http::HttpResponse& response, const Answer& answer) {
    switch (answer.outcome) {
    case Outcome::undelivered:
        return explain_transfer(endpoint, response.transfer);
    case Outcome::rejected:
        return explain_rejection(endpoint, response, answer);
    case Outcome::cut_off:
        // Chat Completions has one word for both limits, but the count tells them apart.
        if (endpoint.format == WireFormat::openai &&
            answer.tokens.output.value_or(endpoint.max_tokens) < endpoint.max_tokens) {
            return {"the reply was cut off before --llm-max-tokens, probably by a full context",
                    "lower --llm-budget, or give the server a longer context; else raise --llm-max-tokens"};
        }
        return {fmt::format("the reply was cut off at {} tokens", endpoint.max_tokens),
                "raise --llm-max-tokens; a model's thinking counts too"};
    case Outcome::context_full:
        return {"the reply was cut off because the model's context is full",
                "lower --llm-budget, or choose a model with a longer context"};
    case Outcome::refused:
        return {"the model refused to answer", "choose another model with --llm-model"};
    case Outcome::empty:
        return {"the reply is empty",
                "raise --llm-max-tokens, which a model's thinking can use up, or choose another --llm-model"};
    case Outcome::unexpected:
        return {"the model stopped for an unexpected reason", "try again, or choose another model with --llm-model"};
    default:
        return {is_web_page(answer) ? "a web page came back, perhaps from a proxy" : "the response is no model's reply",
                std::string(address_help)};
    }
}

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
    // These services answer 409 when a lock times out.
    return answer.status == 409 || http::may_pass(answer.status);
}

} // namespace

std::optional<double> retry_delay(WireFormat format, const Exchange& last) {
    constexpr int most_attempts = 3;
    constexpr double first_delay = 0.5;
    const double longest_delay = format == WireFormat::openai ? 120 : 60;
    if (last.attempts >= most_attempts || !may_pass(last.response, last.answer)) {
        return std::nullopt;
    }
    const std::optional<double> requested = http::requested_delay(last.response);
    if (requested && *requested <= longest_delay) {
        return requested;
    }
    if (requested && format == WireFormat::openai) {
        return std::nullopt;
    }
    return http::backoff_delay(first_delay, longest_delay, last.attempts);
}

std::string without_credentials(std::string text, const Endpoint& endpoint) {
    const std::string_view credentials = endpoint.url.credentials;
    std::vector<std::string_view> secrets{endpoint.key, credentials, credentials.substr(credentials.find(':') + 1)};
    for (const std::string_view parameter : split(endpoint.url.query, '&')) {
        secrets.push_back(parameter.substr(parameter.find('=') + 1));
    }
    std::erase_if(secrets, [](std::string_view secret) { return secret.size() < shortest_credential; });
    return http::without_secrets(std::move(text), secrets, removed_mark);
}

std::string excerpt(const std::string& text, const Endpoint& endpoint) {
    return http::excerpt(remove_secrets(without_credentials(text, endpoint)).text);
}

Error explain_failure(const Endpoint& endpoint, const Exchange& last) {
    const auto& [response, answer, attempts] = last;
    auto [cause, help] = explain(endpoint, response, answer);
    if (attempts > 1) {
        cause += fmt::format(", after {} attempts", attempts);
    }
    if (answer.outcome == Outcome::rejected || answer.outcome == Outcome::foreign) {
        cause += fmt::format(" ({} {})", answer.status == response.status ? "HTTP" : "error", answer.status);
    }
    const bool message_adds_nothing = answer.outcome == Outcome::cut_off || answer.outcome == Outcome::context_full ||
                                      answer.outcome == Outcome::empty ||
                                      response.transfer == http::Transfer::timed_out ||
                                      response.transfer == http::Transfer::oversized;
    if (const std::string words = excerpt(answer.message, endpoint); !words.empty() && !message_adds_nothing) {
        cause += ": " + words;
    }
    return {ErrorKind::io, endpoint.url.shown(), without_credentials(cause, endpoint), help};
}

} // namespace iosage::llm
