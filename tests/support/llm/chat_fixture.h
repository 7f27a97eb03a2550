#pragma once

#include "common/chat_server.h"
#include "common/checks.h"
#include "support/llm/client.h"
#include "support/llm/response.h"
#include "support/llm/test_environment.h"

namespace iosage::testing {

inline void take_any(const Node& /*reply*/) {}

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

    llm::LlmClient client() {
        return {choice, {}, std::nullopt, [this](double seconds) { delays.push_back(seconds); }};
    }
    llm::LlmCall ask() {
        llm::LlmCall call = client().ask(request, take_any);
        EXPECT_EQ(call.outcome, llm::LlmCall::Outcome::answered) << call.cause;
        return call;
    }
    llm::LlmCall failure() {
        llm::LlmCall call = client().ask(request, take_any);
        EXPECT_EQ(call.outcome, llm::LlmCall::Outcome::failed);
        return call;
    }
    void use_cache(const std::string& home) {
        environment.set("XDG_CACHE_HOME", home);
        choice.without_cache = false;
    }

    const std::string key = "open/sesame-42";
    TestEnvironment environment;
    ChatServer server;
    llm::LlmOptions choice{.provider = GetParam(), .url = server.url(), .model = "asked-model", .without_cache = true};
    llm::ChatRequest request{"RULES", "EVIDENCE", R"({"type": "object", "additionalProperties": false})"};
    std::vector<double> delays;
};

} // namespace iosage::testing

#define IN_BOTH_WIRE_FORMATS(suite)                                                                                    \
    INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values("anthropic", "openai"),                                        \
                             [](const auto& instance) { return instance.param; })
