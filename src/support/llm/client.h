#pragma once

#include <functional>
#include <vector>

#include "base/node.h"
#include "support/llm/endpoint.h"

namespace iosage::llm {

/// Configuration text takes about a token per three bytes; prose takes fewer.
inline constexpr std::size_t bytes_per_token = 3;

struct ChatRequest {
    std::string system;
    std::string user;
    /// The JSON Schema of the reply. A server may ignore it.
    std::string json_schema;
};

struct TokenUse {
    std::optional<std::int64_t> input;
    std::optional<std::int64_t> output;
    /// Only where the server states it.
    std::optional<double> cost_dollars;
};

/// What came of one question to a language model.
struct LlmCall {
    enum class Outcome { answered, not_asked, failed, only_shown };

    Outcome outcome = Outcome::not_asked;
    std::string provider;
    std::string model;
    /// As the model wrote it, even if it is no answer: neither checked nor safe for a terminal.
    std::string text;
    /// A failure may have been charged for. For a reply from the cache, what it took when it was new.
    TokenUse tokens;
    bool from_cache = false;
    /// Such as that the server cut the prompt.
    std::vector<std::string> notes;
    /// For a failure.
    std::string cause;
    std::string help;

    /// Only when shown: the prompt, and the bytes and address that it would have if a server is chosen.
    ChatRequest request;
    std::string body;
    std::string url;

    void fail(const Error& error);
    [[nodiscard]] bool brought_no_reply() const { return outcome == Outcome::failed && text.empty(); }
};

/// The one way to ask a language model: within the budget and the site's rules, with retries and a cache.
/// Several threads may use one client.
class LlmClient {
public:
    /// Takes the reply's JSON object. Throws an Error if that is no answer, which is then not cached.
    using Reader = std::function<void(const Node& reply)>;
    using Sleep = std::function<void(double seconds)>;

    /// A model that cannot be used is no error here: each call then fails with that cause.
    /// `allowed_urls` are the site's patterns, if it has any. `sleep` replaces the real wait between attempts.
    LlmClient(const LlmOptions& options, const KnowledgeFiles& knowledge,
              const std::optional<std::vector<std::string>>& allowed_urls, Sleep sleep = {});

    /// A failure is an outcome, and is not thrown.
    [[nodiscard]] LlmCall ask(const ChatRequest& request, const Reader& read) const;
    /// Names the provider and the model, and has no outcome yet.
    [[nodiscard]] LlmCall new_call() const { return {.provider = endpoint_.provider, .model = endpoint_.model}; }

    [[nodiscard]] std::size_t budget() const { return options_.budget; }
    [[nodiscard]] const std::optional<Error>& obstacle() const { return obstacle_; }

private:
    void fetch(const ChatRequest& request, const Reader& read, LlmCall& call) const;

    LlmOptions options_;
    Endpoint endpoint_;
    std::optional<Error> obstacle_;
    Sleep sleep_;
};

} // namespace iosage::llm
