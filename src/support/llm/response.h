#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/node.h"
#include "support/http/http.h"
#include "support/llm/client.h"

namespace iosage::llm {

enum class Outcome {
    complete,
    empty,
    cut_off,      ///< By the output limit.
    context_full, ///< Cut off because prompt and reply filled the model's context.
    refused,
    unexpected, ///< The model stopped for a reason that we do not know.
    rejected,   ///< An error, whether in the status or in the body.
    foreign,    ///< A success, but not in the wire format.
    undelivered,
};

/// What a response says, in the same terms for both wire formats. The texts are the server's own, so
/// they may echo a key.
struct Answer {
    Outcome outcome = Outcome::foreign;
    std::string text;
    std::string model;
    TokenUse tokens;
    /// The HTTP status, or the code of an error inside a success.
    int status = 0;
    /// The server's explanation, or else the body.
    std::string message;
    /// An error's type, code, parameter and message in lower case, to tell its kind by.
    std::string clues;
};

Answer read_answer(WireFormat format, const http::HttpResponse& response);

/// The names in an answer to `models_request`; none if it is anything else.
std::vector<std::string> read_model_names(const http::HttpResponse& response);

enum class Rejection { quota, prompt_too_long, schema, limit_field, model, other };

/// Servers share no codes for these, so this goes by their words.
Rejection rejection_of(const Answer& answer);

/// The JSON object in a reply: bare, in a code fence, or after <think> blocks or prose. Null if there is none.
Node json_in_reply(std::string_view text);

// Servers and models leave fields out or set them to null, so these give null or nothing for what is not as expected.

Node parse_or_null(std::string_view text);
const Node& member(const Node& node, std::string_view key);
std::span<const Node> items_of(const Node& node);
std::string text_of(const Node& node);

} // namespace iosage::llm
