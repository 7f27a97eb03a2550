#pragma once

#include <span>

#include "base/node.h"

namespace iosage::llm {

/// The JSON object in a reply: bare, in a code fence, or after <think> blocks or prose. Null if there is none.
Node json_in_reply(std::string_view text);

// Servers and models leave fields out or set them to null, so these give null or nothing for what is not as expected.

Node parse_or_null(std::string_view text);
const Node& member(const Node& node, std::string_view key);
std::span<const Node> items_of(const Node& node);
std::string text_of(const Node& node);

} // namespace iosage::llm
