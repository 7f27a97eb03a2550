#include "support/chat_server.h"

#include <fmt/format.h>
#include <httplib.h>

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "base/json_writer.h"
#include "base/text.h"

namespace iosage::testing {
namespace {

std::string json_string(const std::string& text) {
    std::string json;
    JsonWriter(json).value(text);
    return json;
}

} // namespace

struct ChatServer::State {
    httplib::Server server;
    int port = 0;
    std::thread listener;

    std::mutex mutex;
    std::condition_variable stopping;
    bool is_stopping = false;
    std::vector<CannedResponse> responses;
    std::size_t next_response = 0;
    std::vector<ReceivedRequest> requests;

    void answer(const httplib::Request& request, httplib::Response& response) {
        std::unique_lock lock(mutex);
        ReceivedRequest& received = requests.emplace_back(ReceivedRequest{request.target, {}, request.body});
        for (const auto& [name, value] : request.headers) {
            received.headers[lower_case(name)] = value;
        }
        next_response = std::min(next_response + 1, responses.size());
        const CannedResponse canned =
            responses.empty() ? CannedResponse{501, "no response is queued"} : responses[next_response - 1];
        stopping.wait_for(lock, canned.delay, [&] { return is_stopping; });
        response.status = canned.status;
        response.body = canned.body;
        response.headers.insert(canned.headers.begin(), canned.headers.end());
        if (!response.has_header("Content-Type")) {
            response.set_header("Content-Type", "application/json");
        }
    }
};

ChatServer::ChatServer() : state_(std::make_unique<State>()) {
    const auto handler = [this](const httplib::Request& request, httplib::Response& response) {
        state_->answer(request, response);
    };
    state_->server.Get(".*", handler).Post(".*", handler);
    // By default httplib lets sockets share a port, so that tests could get each other's requests.
    state_->server.set_socket_options([](auto /*socket*/) {});
    state_->port = state_->server.bind_to_any_port("127.0.0.1");
    if (state_->port < 0) {
        throw std::runtime_error("cannot listen on 127.0.0.1");
    }
    state_->listener = std::thread([this] { state_->server.listen_after_bind(); });
    // Until it runs, the server would miss the call to stop.
    while (!state_->server.is_running()) {
        std::this_thread::yield();
    }
}

ChatServer::~ChatServer() {
    {
        const std::lock_guard lock(state_->mutex);
        state_->is_stopping = true;
    }
    state_->stopping.notify_all();
    state_->server.stop();
    state_->listener.join();
}

std::string ChatServer::url() const {
    return fmt::format("http://127.0.0.1:{}", state_->port);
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
