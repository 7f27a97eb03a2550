#pragma once

#include <optional>

#include "support/llm/response.h"

namespace iosage::llm {

/// The seconds to wait after `attempts` attempts, or nothing if there should be no other. This is the
/// policy of Anthropic's and OpenAI's own clients.
std::optional<double> retry_delay(WireFormat format, const http::HttpResponse& response, const Answer& answer,
                                  int attempts);

} // namespace iosage::llm
