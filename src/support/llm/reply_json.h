#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace iosage::llm {

/// The JSON object in a reply: bare, in a code fence, or after <think> blocks or prose.
/// `parse_json` accepts the result.
std::optional<std::string> json_in_reply(std::string_view text);

} // namespace iosage::llm
