#pragma once

#include "support/llm/response.h"

namespace iosage::llm {

/// The last of a request's attempts so far.
struct Exchange {
    http::HttpResponse response;
    Answer answer;
    int attempts = 0;
};

/// The seconds to wait before another attempt, or nothing if there should be none. This is the policy of Anthropic's
/// and OpenAI's own clients.
std::optional<double> retry_delay(WireFormat format, const Exchange& last);

/// The error for an answer that is not complete.
Error explain_failure(const Endpoint& endpoint, const Exchange& last);

/// A server's text without the endpoint's key, or any secret from its URL.
std::string without_credentials(std::string text, const Endpoint& endpoint);

/// The start of a server's text, fit for a message: on one line, printable, and without secrets.
std::string excerpt(const std::string& text, const Endpoint& endpoint);

} // namespace iosage::llm
