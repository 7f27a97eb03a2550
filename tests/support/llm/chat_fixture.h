#pragma once

#include "common/chat_server.h"
#include "common/checks.h"
#include "support/llm/chat.h"
#include "support/llm/reply_json.h"
#include "support/llm/test_environment.h"

namespace iosage::testing {

inline bool holds_json(std::string_view text) {
    return llm::json_in_reply(text).has_value();
}

/// A client and its server, in the wire format of the provider that the parameter names.
class ChatFixture : public ::testing::TestWithParam<std::string> {
protected:
    ChatFixture() { environment.set("IOSAGE_LLM_KEY", key); }

    static bool is_anthropic() { return GetParam() == "anthropic"; }
    /// Ends for the reason given in the words of each format.
    static CannedResponse reply(const std::string& text, const std::string& anthropic = "end_turn",
                                const std::string& openai = "stop") {
        return is_anthropic() ? anthropic_reply(text, anthropic) : openai_reply(text, openai);
    }
    static CannedResponse rejection(int status, const std::string& message, const std::string& type = "api_error") {
        return {status, std::string(is_anthropic() ? R"({"type": "error", )" : "{") + R"("error": {"type": ")" + type +
                            R"(", "message": ")" + message + R"("}})"};
    }

    llm::ChatClient client() {
        return {llm::resolve_endpoint(choice, {}), cache, [this](double seconds) { delays.push_back(seconds); }};
    }
    llm::ChatReply ask() { return client().ask(request, holds_json); }
    llm::ChatError failure() {
        try {
            ask();
        } catch (const llm::ChatError& error) {
            return error;
        }
        ADD_FAILURE() << "no ChatError was thrown";
        return {ErrorKind::invalid, "", "", ""};
    }

    const std::string key = "open/sesame-42";
    TestEnvironment environment;
    ChatServer server;
    llm::LlmChoice choice{GetParam(), server.url(), "asked-model"};
    llm::ChatRequest request{"RULES", "EVIDENCE", R"({"type": "object", "additionalProperties": false})"};
    std::string cache;
    std::vector<double> delays;
};

} // namespace iosage::testing

#define IN_BOTH_WIRE_FORMATS(suite)                                                                                    \
    INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values("anthropic", "openai"),                                        \
                             [](const auto& instance) { return instance.param; })
