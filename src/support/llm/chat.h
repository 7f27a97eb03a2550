#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "support/llm/endpoint.h"

namespace iosage::llm {

struct ChatRequest {
    std::string system;
    std::string user;
    /// The JSON Schema of the reply; empty for free text. A server may ignore it.
    std::string json_schema;
};

struct TokenUse {
    std::optional<std::int64_t> input;
    std::optional<std::int64_t> output;
    /// Only where the server states it.
    std::optional<double> cost_dollars;
};

struct ChatReply {
    /// As the model wrote it: neither checked nor safe for a terminal.
    std::string text;
    std::string model;
    /// For a reply from the cache, what it took when it was new.
    TokenUse tokens;
    bool from_cache = false;
    std::vector<std::string> warnings;
};

/// A question that brought no usable reply. It may have been charged for all the same.
class ChatError : public Error {
public:
    ChatError(ErrorKind kind, std::string_view subject, std::string_view cause, std::string_view help,
              const TokenUse& tokens = {})
        : Error(kind, subject, cause, help), tokens_(tokens) {}

    [[nodiscard]] const TokenUse& tokens() const { return tokens_; }

private:
    TokenUse tokens_;
};

/// Exactly the bytes that are sent. The key is not among them.
std::string request_body(const Endpoint& endpoint, const ChatRequest& request);

/// Asks a model, with retries and a cache. Several threads may use one client.
class ChatClient {
public:
    using Sleep = std::function<void(double seconds)>;

    /// An empty `cache_folder` means no cache. `sleep` replaces the real wait between attempts.
    ChatClient(Endpoint endpoint, std::string cache_folder, Sleep sleep = {});

    /// A reply that `accept` turns down is returned, but not cached. Throws ChatError.
    [[nodiscard]] ChatReply ask(const ChatRequest& request,
                                const std::function<bool(std::string_view text)>& accept) const;

    [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }

private:
    Endpoint endpoint_;
    std::string cache_folder_;
    Sleep sleep_;
};

/// $XDG_CACHE_HOME/iosage/llm or ~/.cache/iosage/llm; empty if there is no home.
std::string default_cache_folder();

} // namespace iosage::llm
