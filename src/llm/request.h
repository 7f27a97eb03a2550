#pragma once

#include "llm/chat.h"
#include "net/http.h"

namespace iosage::llm {

net::HttpRequest chat_request(const Endpoint& endpoint, const ChatRequest& request);

/// Asks the server which models it has.
net::HttpRequest models_request(const Endpoint& endpoint);

} // namespace iosage::llm
