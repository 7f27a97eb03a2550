#include "support/llm/response.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace iosage::llm {
namespace {

constexpr double most_counted_tokens = 1e12;

std::optional<double> amount_of(const Node& node) {
    const bool is_amount =
        node.type() == Node::Type::number && node.number() >= 0 && node.number() < most_counted_tokens;
    return is_amount ? std::optional(node.number()) : std::nullopt;
}

std::optional<std::int64_t> count_of(const Node& node) {
    const std::optional<double> amount = amount_of(node);
    return amount ? std::optional(static_cast<std::int64_t>(*amount)) : std::nullopt;
}

/// A text, or the text blocks of a list, which may also hold the model's thinking.
std::string content_of(const Node& content) {
    std::string text = text_of(content);
    for (const Node& block : items_of(content)) {
        if (text_of(member(block, "type")) == "text") {
            text += text_of(member(block, "text"));
        }
    }
    return text;
}

TokenUse tokens_of(WireFormat format, const Node& usage) {
    const bool is_anthropic = format == WireFormat::anthropic;
    TokenUse tokens{count_of(member(usage, is_anthropic ? "input_tokens" : "prompt_tokens")),
                    count_of(member(usage, is_anthropic ? "output_tokens" : "completion_tokens")),
                    amount_of(member(usage, "cost"))};
    if (is_anthropic && tokens.input) {
        *tokens.input += count_of(member(usage, "cache_creation_input_tokens")).value_or(0) +
                         count_of(member(usage, "cache_read_input_tokens")).value_or(0);
    }
    return tokens;
}

Outcome outcome_of(std::string_view reason) {
    // Together and Hugging Face's server name the token that ended the reply.
    if (reason.empty() || is_among(reason, "end_turn stop_sequence stop eos eos_token")) {
        return Outcome::complete;
    }
    if (reason == "max_tokens" || reason == "length") {
        return Outcome::cut_off;
    }
    if (reason == "model_context_window_exceeded") {
        return Outcome::context_full;
    }
    return reason == "refusal" || reason == "content_filter" ? Outcome::refused : Outcome::unexpected;
}

void read_error(Answer& answer, const Node& error) {
    answer.outcome = Outcome::rejected;
    if (answer.status < 300) {
        const std::int64_t code = count_of(member(error, "code")).value_or(0);
        answer.status = code >= 400 && code < 600 ? static_cast<int>(code) : answer.status;
    }
    if (std::string message = text_of(error) + text_of(member(error, "message")); !message.empty()) {
        answer.message = std::move(message);
    }
    // OpenRouter passes on the words of the model's own provider as "raw".
    if (const std::string raw = text_of(member(member(error, "metadata"), "raw")); !raw.empty()) {
        answer.message += ": " + raw;
    }
    answer.clues = lower_case(fmt::format("{} {} {} {}", text_of(member(error, "type")), text_of(member(error, "code")),
                                          text_of(member(error, "param")), answer.message));
}

void read_message(Answer& answer, const Node& root) {
    if (member(root, "content").type() != Node::Type::list) {
        return;
    }
    const std::string reason = text_of(member(root, "stop_reason"));
    const std::string explanation = text_of(member(member(root, "stop_details"), "explanation"));
    answer.text = content_of(member(root, "content"));
    answer.outcome = outcome_of(reason);
    answer.message = explanation.empty() ? reason : explanation;
}

void read_completion(Answer& answer, const Node& root) {
    const std::span<const Node> choices = items_of(member(root, "choices"));
    if (choices.empty()) {
        return;
    }
    const std::string reason = text_of(member(choices[0], "finish_reason"));
    const Node& message = member(choices[0], "message");
    if (const Node& error = member(choices[0], "error"); reason == "error" || error.type() != Node::Type::null) {
        read_error(answer, error);
    } else if (message.type() == Node::Type::table) {
        const std::string refusal = text_of(member(message, "refusal"));
        answer.text = content_of(member(message, "content"));
        answer.outcome = refusal.empty() ? outcome_of(reason) : Outcome::refused;
        answer.message = refusal.empty() ? reason : refusal;
    }
}

} // namespace

Answer read_answer(WireFormat format, const http::HttpResponse& response) {
    if (response.transfer != http::Transfer::complete) {
        return {.outcome = Outcome::undelivered, .message = response.failure};
    }
    const Node root = parse_or_null(response.body);
    Answer answer{.model = text_of(member(root, "model")),
                  .tokens = tokens_of(format, member(root, "usage")),
                  .status = response.status,
                  .message = response.body};
    if (const Node& error = member(root, "error"); error.type() != Node::Type::null) {
        read_error(answer, error);
    } else if (response.status >= 300 || text_of(member(root, "object")) == "error") {
        // Older vLLM has an error's fields at the top.
        read_error(answer, root);
    } else if (format == WireFormat::anthropic) {
        read_message(answer, root);
    } else {
        read_completion(answer, root);
    }
    if (answer.outcome == Outcome::complete && trim(answer.text).empty()) {
        answer.outcome = Outcome::empty;
    }
    return answer;
}

std::vector<std::string> read_model_names(const http::HttpResponse& response) {
    const Node root = parse_or_null(response.body);
    std::vector<std::string> names;
    for (const Node& model : items_of(member(root, "data"))) {
        if (std::string name = text_of(member(model, "id")); !name.empty()) {
            names.push_back(std::move(name));
        }
    }
    return names;
}

Rejection rejection_of(const Answer& answer) {
    const auto mentions = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) { return contains(answer.clues, phrase); });
    };
    const bool is_bad_request = answer.status == 400 || answer.status == 422;
    if (answer.status == 402 || mentions({"insufficient_quota", "credit balance"})) {
        return Rejection::quota;
    }
    if (is_bad_request && mentions({"max_completion_tokens"}) &&
        mentions({"unsupported", "not supported", "instead"})) {
        return Rejection::limit_field;
    }
    if (answer.status == 413 ||
        (is_bad_request && mentions({"prompt is too long", "context_length", "context length", "context size",
                                     "context_size", "context window", "context limit", "maximum model length"}))) {
        return Rejection::prompt_too_long;
    }
    if (is_bad_request &&
        mentions({"response_format", "output_config", "output format", "schema", "structured output", "grammar"})) {
        return Rejection::schema;
    }
    return (is_bad_request || answer.status == 404) && mentions({"model"}) ? Rejection::model : Rejection::other;
}

} // namespace iosage::llm
