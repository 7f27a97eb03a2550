#include "support/llm/chat.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/text.h"
#include "support/llm/failure.h"
#include "support/llm/reply_cache.h"
#include "support/llm/request.h"
#include "support/llm/retry.h"

namespace iosage::llm {
namespace {

/// The last of a request's attempts.
struct Exchange {
    http::HttpResponse response;
    Answer answer;
    int attempts = 0;

    [[nodiscard]] bool was_rejected_for(Rejection reason) const {
        return answer.outcome == Outcome::rejected && rejection_of(answer) == reason;
    }
};

Exchange exchange(const Endpoint& endpoint, const ChatRequest& request, const ChatClient::Sleep& sleep) {
    const http::HttpRequest post = chat_request(endpoint, request);
    for (int attempts = 1;; ++attempts) {
        http::HttpResponse response = http::send(post);
        Answer answer = read_answer(endpoint.format, response);
        const std::optional<double> delay = retry_delay(endpoint.format, response, answer, attempts);
        if (!delay) {
            return {std::move(response), std::move(answer), attempts};
        }
        sleep(*delay);
    }
}

/// llama.cpp and vLLM answer a request that names no model, but Ollama does not.
std::string only_model_of(const Endpoint& endpoint) {
    const std::vector<std::string> names = read_model_names(http::send(models_request(endpoint)));
    if (names.size() != 1) {
        throw ChatError(ErrorKind::usage, endpoint.url, "the server wants a model's name",
                        names.empty() ? "give one with --llm-model"
                                      : "give --llm-model one of: " + excerpt(join(names, ", "), endpoint));
    }
    return names.front();
}

/// Tokenizers first split text into words, numbers and runs of signs, of which only the last can join a word.
std::int64_t fewest_tokens(std::string_view text) {
    const auto is_sign = [](char c) { return !is_letter(c) && !is_digit(c) && !is_blank(c); };
    std::int64_t count = 0;
    char previous = ' ';
    for (const char c : text) {
        count += (is_letter(c) && !is_letter(previous)) || (is_digit(c) && !is_digit(previous)) ? 1 : 0;
        count += is_sign(previous) && !is_sign(c) && !is_letter(c) ? 1 : 0;
        previous = c;
    }
    return count;
}

/// Ollama drops what does not fit its context, and says nothing.
std::optional<std::string> cut_prompt_warning(const ChatRequest& request, const TokenUse& tokens) {
    const std::int64_t sent = fewest_tokens(request.system) + fewest_tokens(request.user);
    // Some servers do not count, and say 0.
    const std::int64_t read = tokens.input.value_or(0);
    if (read == 0 || read >= sent - sent / 4) {
        return std::nullopt;
    }
    return fmt::format("the server seems to have cut the prompt: it read {} tokens of at least {}; lower --llm-budget, "
                       "or give the server a longer context (Ollama: OLLAMA_CONTEXT_LENGTH)",
                       read, sent);
}

/// Asks, and again where the server rejects a part that we can change.
ChatReply ask_server(Endpoint endpoint, ChatRequest request, const ChatClient::Sleep& sleep) {
    std::vector<std::string> warnings;
    Exchange last = exchange(endpoint, request, sleep);
    while (last.answer.outcome != Outcome::complete) {
        if (endpoint.model.empty() && last.was_rejected_for(Rejection::model)) {
            endpoint.model = only_model_of(endpoint);
        } else if (!request.json_schema.empty() && last.was_rejected_for(Rejection::schema)) {
            request.json_schema.clear();
            warnings.push_back("the server rejected the reply's schema, so it was asked without: " +
                               excerpt(last.answer.message, endpoint));
        } else if (endpoint.format == WireFormat::openai && endpoint.limit_field == "max_tokens" &&
                   last.was_rejected_for(Rejection::limit_field)) {
            // Reasoning models demand this name, which other servers ignore, and then have no limit.
            endpoint.limit_field = "max_completion_tokens";
        } else {
            throw explain_failure(endpoint, last.response, last.answer, last.attempts);
        }
        last = exchange(endpoint, request, sleep);
    }
    return {.text = without_credentials(last.answer.text, endpoint),
            .model = excerpt(last.answer.model.empty() ? endpoint.model : last.answer.model, endpoint),
            .tokens = last.answer.tokens,
            .warnings = std::move(warnings)};
}

} // namespace

ChatClient::ChatClient(Endpoint endpoint, std::string cache_folder, Sleep sleep)
    : endpoint_(std::move(endpoint)), cache_folder_(std::move(cache_folder)), sleep_(std::move(sleep)) {
    if (!sleep_) {
        sleep_ = [](double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); };
    }
}

ChatReply ChatClient::ask(const ChatRequest& request, const std::function<bool(std::string_view text)>& accept) const {
    const CacheEntry entry(cache_folder_, chat_request(endpoint_, request));
    if (std::optional<ChatReply> cached = entry.load(); cached && accept(cached->text)) {
        return std::move(*cached);
    }
    ChatReply reply = ask_server(endpoint_, request, sleep_);
    const bool is_accepted = accept(reply.text);
    if (std::optional<std::string> warning = cut_prompt_warning(request, reply.tokens)) {
        // Not kept, or it would still be served once the server has a longer context.
        reply.warnings.push_back(std::move(*warning));
    } else if (is_accepted) {
        entry.store(reply);
    }
    return reply;
}

} // namespace iosage::llm
