#pragma once

#include "llm/chat.h"
#include "llm/http.h"

namespace iosage::llm {

HttpRequest chat_request(const Endpoint& endpoint, const ChatRequest& request);

/// Asks the server which models it has.
HttpRequest models_request(const Endpoint& endpoint);

} // namespace iosage::llm
