#include "base/environment.h"
#include "base/node.h"
#include "support/llm/chat_fixture.h"

namespace iosage::testing::local_model_test {
namespace {

/// Talks to the real llama.cpp server that scripts/local-llm starts.
class LocalModel : public ::testing::Test {
protected:
    void SetUp() override {
        if (choice.url.empty()) {
            GTEST_SKIP() << "IOSAGE_TEST_LLM_URL is not set; scripts/local-llm sets it";
        }
    }
    llm::LlmCall ask() { return llm::LlmClient(choice, {}, std::nullopt).ask(request, take_any); }

    TestEnvironment environment;
    llm::LlmOptions choice{.url = environment_variable("IOSAGE_TEST_LLM_URL").value_or(""),
                           .timeout_seconds = 300,
                           .max_tokens = 200,
                           .temperature = 0,
                           .without_cache = true};
    llm::ChatRequest request{"Answer in one short sentence.", "What is the capital of France?",
                             R"({"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}},
                                 "required": ["city"], "additionalProperties": false})"};
};

TEST_F(LocalModel, FollowsTheSchemaInChatCompletions) {
    const llm::LlmCall reply = ask();
    const Node answer = llm::json_in_reply(reply.text);
    EXPECT_EQ(answer.at("city").text(), "Paris");
    EXPECT_THAT(reply.model, Not(IsEmpty()));
    EXPECT_GT(reply.tokens.input, 0);
    EXPECT_GT(reply.tokens.output, 0);
    EXPECT_THAT(reply.notes, IsEmpty());
}

// llama.cpp takes the schema in this format, but does not enforce it.
TEST_F(LocalModel, AnswersInMessages) {
    choice.provider = "anthropic";
    const llm::LlmCall reply = ask();
    EXPECT_THAT(reply.text, HasSubstr("Paris"));
    EXPECT_GT(reply.tokens.input, 0);
    EXPECT_THAT(reply.notes, IsEmpty());
}

TEST_F(LocalModel, ACutOffReplyIsRecognised) {
    choice.max_tokens = 2;
    for (const char* provider : {"llamacpp", "anthropic"}) {
        choice.provider = provider;
        EXPECT_THAT(ask().cause, HasSubstr("the reply was cut off at 2 tokens"));
    }
}

TEST_F(LocalModel, TooLongAPromptIsRecognised) {
    // Within our own budget, but beyond the server's context.
    for (int line = 0; line < 1500; ++line) {
        request.user += "stripe_count = 16\n";
    }
    for (const char* provider : {"llamacpp", "anthropic"}) {
        choice.provider = provider;
        EXPECT_THAT(ask().cause, HasSubstr("the prompt is too long"));
    }
}

} // namespace
} // namespace iosage::testing::local_model_test
