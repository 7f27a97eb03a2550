#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace iosage::testing {

struct CannedResponse {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
    /// Cut short when the server stops.
    std::chrono::milliseconds delay{0};
};

struct ReceivedRequest {
    /// With the query, if there is one.
    std::string path;
    /// The names are in lower case.
    std::map<std::string, std::string> headers;
    std::string body;
};

/// A stand-in for a model's server, on a free port of 127.0.0.1. It answers on every path.
class ChatServer {
public:
    ChatServer();
    ChatServer(const ChatServer&) = delete;
    ChatServer& operator=(const ChatServer&) = delete;
    ~ChatServer();

    /// "http://127.0.0.1:PORT".
    [[nodiscard]] std::string url() const;
    /// Queues a response. The last one repeats until another is queued.
    ChatServer& then(CannedResponse response);
    [[nodiscard]] std::vector<ReceivedRequest> requests() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Both come from "test-model", and count 2100 tokens in and 640 out.
CannedResponse anthropic_reply(const std::string& text, const std::string& stop_reason = "end_turn");
CannedResponse openai_reply(const std::string& text, const std::string& finish_reason = "stop");

} // namespace iosage::testing
