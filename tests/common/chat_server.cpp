#include "common/chat_server.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>

#include "base/json_writer.h"
#include "common/local_server.h"

namespace iosage::testing {
namespace {

std::string json_string(const std::string& text) {
    std::string json;
    JsonWriter(json).value(text);
    return json;
}

} // namespace

struct ChatServer::State {
    std::mutex mutex;
    std::condition_variable stopping;
    bool is_stopping = false;
    std::vector<CannedResponse> responses;
    std::size_t next_response = 0;
    std::vector<ReceivedRequest> requests;
    LocalServer server{[this](const LocalRequest& request) { return answer(request); }};

    LocalResponse answer(const LocalRequest& request) {
        std::unique_lock lock(mutex);
        requests.push_back({request.target, request.headers, request.body});
        next_response = std::min(next_response + 1, responses.size());
        const CannedResponse canned =
            responses.empty() ? CannedResponse{501, "no response is queued"} : responses[next_response - 1];
        stopping.wait_for(lock, canned.delay, [&] { return is_stopping; });
        return {canned.status, canned.body, canned.headers};
    }
};

ChatServer::ChatServer() : state_(std::make_unique<State>()) {}

ChatServer::~ChatServer() {
    const std::lock_guard lock(state_->mutex);
    state_->is_stopping = true;
    state_->stopping.notify_all();
}

std::string ChatServer::url() const {
    return state_->server.url();
}

ChatServer& ChatServer::then(CannedResponse response) {
    const std::lock_guard lock(state_->mutex);
    state_->responses.push_back(std::move(response));
    return *this;
}

std::vector<ReceivedRequest> ChatServer::requests() const {
    const std::lock_guard lock(state_->mutex);
    return state_->requests;
}

CannedResponse anthropic_reply(const std::string& text, const std::string& stop_reason) {
    return {200, fmt::format(R"({{"id": "msg_1", "type": "message", "role": "assistant", "model": "test-model",
        "content": [{{"type": "thinking", "thinking": "", "signature": "s"}}, {{"type": "text", "text": {}}}],
        "stop_reason": {}, "stop_sequence": null, "usage": {{"input_tokens": 2100, "output_tokens": 640}}}})",
                             json_string(text), json_string(stop_reason))};
}

CannedResponse openai_reply(const std::string& text, const std::string& finish_reason) {
    return {200, fmt::format(R"({{"id": "chatcmpl-1", "object": "chat.completion", "model": "test-model",
        "choices": [{{"index": 0, "message": {{"role": "assistant", "content": {}, "refusal": null}},
                      "finish_reason": {}}}],
        "usage": {{"prompt_tokens": 2100, "completion_tokens": 640, "total_tokens": 2740}}}})",
                             json_string(text), json_string(finish_reason))};
}

} // namespace iosage::testing
