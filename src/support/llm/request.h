#pragma once

#include "support/http/http.h"
#include "support/llm/client.h"

namespace iosage::llm {

/// The key is in its headers, and never in its body.
http::HttpRequest chat_request(const Endpoint& endpoint, const ChatRequest& request);

/// Asks the server which models it has.
http::HttpRequest models_request(const Endpoint& endpoint);

} // namespace iosage::llm
