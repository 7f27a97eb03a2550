#pragma once

#include <string>
#include <vector>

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

} // namespace iosage::llm
