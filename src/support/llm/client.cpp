#include "support/llm/client.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/environment.h"
#include "base/glob.h"
#include "base/text.h"
#include "support/llm/failure.h"
#include "support/llm/reply_cache.h"
#include "support/llm/request.h"
#include "support/llm/response.h"

namespace iosage::llm {
namespace {

Exchange send_with_retries(const Endpoint& endpoint, const ChatRequest& request, const LlmClient::Sleep& sleep) {
    const http::HttpRequest post = chat_request(endpoint, request);
    for (Exchange last;;) {
        last.response = http::HttpClient().send(post);
        last.answer = read_answer(endpoint.format, last.response);
        ++last.attempts;
        const std::optional<double> delay = retry_delay(endpoint.format, last);
        if (!delay) {
            return last;
        }
        sleep(*delay);
    }
}

/// llama.cpp and vLLM answer a request that names no model, but Ollama does not.
std::string only_model_of(const Endpoint& endpoint) {
    const std::vector<std::string> names = read_model_names(http::HttpClient().send(models_request(endpoint)));
    if (names.size() != 1) {
        throw Error(ErrorKind::usage, endpoint.url.shown(), "the server wants a model's name",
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
void ask_server(Endpoint endpoint, ChatRequest request, const LlmClient::Sleep& sleep, LlmCall& call) {
    Exchange last = send_with_retries(endpoint, request, sleep);
    std::vector<std::string> notes;
    while (last.answer.outcome != Outcome::complete) {
        const Rejection reason =
            last.answer.outcome == Outcome::rejected ? rejection_of(last.answer) : Rejection::other;
        if (reason == Rejection::model && endpoint.model.empty()) {
            endpoint.model = only_model_of(endpoint);
        } else if (reason == Rejection::schema && !request.json_schema.empty()) {
            request.json_schema.clear();
            notes.push_back("the server rejected the reply's schema, so it was asked without: " +
                            excerpt(last.answer.message, endpoint));
        } else if (reason == Rejection::limit_field && endpoint.format == WireFormat::openai &&
                   endpoint.limit_field == "max_tokens") {
            // Reasoning models demand this name, which other servers ignore, and then have no limit.
            endpoint.limit_field = "max_completion_tokens";
        } else {
            call.tokens = last.answer.tokens;
            throw explain_failure(endpoint, last);
        }
        last = send_with_retries(endpoint, request, sleep);
    }
    call.model = excerpt(last.answer.model.empty() ? endpoint.model : last.answer.model, endpoint);
    call.text = without_credentials(last.answer.text, endpoint);
    call.tokens = last.answer.tokens;
    call.notes = std::move(notes);
}

/// Why the reply is no answer; nothing if `read` has taken it.
std::optional<std::string> fault_of(std::string_view text, const LlmClient::Reader& read) {
    const Node reply = json_in_reply(text);
    if (reply.type() == Node::Type::null) {
        return "the reply holds no JSON object";
    }
    try {
        read(reply);
        return std::nullopt;
    } catch (const Error& error) {
        return "the reply is not an answer: " + error.cause();
    }
}

} // namespace

void LlmCall::fail(const Error& error) {
    outcome = Outcome::failed;
    cause = error.what();
    help = error.help();
}

LlmClient::LlmClient(const LlmOptions& options, const KnowledgeFiles& knowledge,
                     const std::optional<std::vector<std::string>>& allowed_urls, Sleep sleep)
    : options_(options), sleep_(std::move(sleep)) {
    if (!sleep_) {
        sleep_ = [](double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); };
    }
    try {
        Endpoint endpoint = resolve_endpoint(options, knowledge);
        if (allowed_urls && !matches_any(*allowed_urls, endpoint.url.shown())) {
            throw Error(ErrorKind::usage, endpoint.url.shown(), "the site does not allow sending job data there",
                        allowed_urls->empty() ? "leave out --llm"
                                              : "use --llm-url with " + join(*allowed_urls, " or "));
        }
        endpoint_ = std::move(endpoint);
    } catch (const Error& error) {
        obstacle_ = error;
    }
}

void LlmClient::fetch(const ChatRequest& request, const Reader& read, LlmCall& call) const {
    const CacheEntry entry(options_.without_cache ? "" : cache_folder("llm"), chat_request(endpoint_, request));
    if (std::optional<LlmCall> cached = entry.load(); cached && !fault_of(cached->text, read)) {
        call = std::move(*cached);
        call.provider = endpoint_.provider;
        return;
    }
    ask_server(endpoint_, request, sleep_, call);
    const std::optional<std::string> warning = cut_prompt_warning(request, call.tokens);
    if (warning) {
        call.notes.push_back(*warning);
    }
    if (const std::optional<std::string> fault = fault_of(call.text, read)) {
        throw Error(ErrorKind::invalid, "", *fault, "try again, or choose a more capable model with --llm-model");
    }
    // The reply to a cut prompt would still be served once the server has a longer context.
    if (!warning) {
        entry.store(call);
    }
}

LlmCall LlmClient::ask(const ChatRequest& request, const Reader& read) const {
    LlmCall call = new_call();
    if (const std::size_t tokens = (request.system.size() + request.user.size()) / bytes_per_token; tokens > budget()) {
        call.fail(usage_error(fmt::format("the prompt takes about {} tokens, and the budget is {}", tokens, budget()),
                              "raise --llm-budget"));
    } else if (options_.only_show) {
        call.outcome = LlmCall::Outcome::only_shown;
        call.request = request;
        call.body = obstacle_ ? "" : chat_request(endpoint_, request).body.value_or("");
        call.url = obstacle_ ? "" : endpoint_.url.shown();
    } else if (obstacle_) {
        call.fail(*obstacle_);
    } else {
        try {
            fetch(request, read, call);
            call.outcome = LlmCall::Outcome::answered;
        } catch (const Error& error) {
            call.fail(error);
        }
    }
    return call;
}

} // namespace iosage::llm
