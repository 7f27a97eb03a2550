#pragma once

#include <string>
#include <string_view>

#include "support/llm/response.h"

namespace iosage::llm {

/// The error for an answer that is not complete.
ChatError explain_failure(const Endpoint& endpoint, const http::HttpResponse& response, const Answer& answer,
                          int attempts);

/// A server's text without the endpoint's key, or any secret from its URL.
std::string without_credentials(std::string text, const Endpoint& endpoint);

/// The start of a server's text, fit for a message: on one line, printable, and without secrets.
std::string excerpt(const std::string& text, const Endpoint& endpoint);

} // namespace iosage::llm
