#include "base/node.h"
#include "support/llm/chat_fixture.h"

namespace iosage::testing::chat_test {
namespace {

class Chat : public ChatFixture {};
IN_BOTH_WIRE_FORMATS(Chat);

TEST_P(Chat, SendsTheDocumentedRequest) {
    server.then(reply("{}"));
    ask();
    ReceivedRequest sent = server.requests().at(0);
    choice.only_show = true;
    EXPECT_EQ(sent.body, client().ask(request, take_any).body);
    EXPECT_EQ(sent.headers["content-type"], "application/json");
    if (is_anthropic()) {
        EXPECT_EQ(sent.path, "/v1/messages");
        EXPECT_EQ(sent.headers["x-api-key"], key);
        EXPECT_EQ(sent.headers["anthropic-version"], "2023-06-01");
        EXPECT_FALSE(sent.headers.contains("authorization"));
        EXPECT_EQ(sent.body,
                  R"({"model": "asked-model", "max_tokens": 4096, "system": "RULES", )"
                  R"("messages": [{"role": "user", "content": "EVIDENCE"}], "output_config": {"format": )"
                  R"({"type": "json_schema", "schema": {"type": "object", "additionalProperties": false}}}})");
    } else {
        EXPECT_EQ(sent.path, "/v1/chat/completions");
        EXPECT_EQ(sent.headers["authorization"], "Bearer " + key);
        EXPECT_EQ(sent.body, R"({"model": "asked-model", "max_completion_tokens": 4096, "messages": [)"
                             R"({"role": "system", "content": "RULES"}, {"role": "user", "content": "EVIDENCE"}], )"
                             R"("response_format": {"type": "json_schema", "json_schema": {"name": "reply", )"
                             R"("strict": true, "schema": {"type": "object", "additionalProperties": false}}}})");
    }
}

TEST_P(Chat, SendsATemperatureIfSetAndAnyBytesAsValidJson) {
    choice.temperature = 0.5;
    choice.only_show = true;
    const Node body = parse_json(client().ask({"", "caf\xE9\t\"", ""}, take_any).body, "the body");
    EXPECT_EQ(body.at("temperature").number(), 0.5);
    EXPECT_EQ(body.at("messages").items().at(0).at("content").text(), "caf\uFFFD\t\"");
}

TEST_P(Chat, ReturnsTextModelAndTokens) {
    server.then(reply("```json\n{\"a\": 1}\n```"));
    const llm::LlmCall answer = ask();
    EXPECT_EQ(llm::json_in_reply(answer.text).at("a").number(), 1);
    EXPECT_EQ(answer.model, "test-model");
    EXPECT_EQ(answer.tokens.input, 2100);
    EXPECT_EQ(answer.tokens.output, 640);
    EXPECT_EQ(answer.tokens.cost_dollars, std::nullopt);
    EXPECT_FALSE(answer.from_cache);
    EXPECT_THAT(answer.notes, IsEmpty());
}

TEST_P(Chat, ReadsOptionalUsage) {
    const std::string more =
        R"("usage": {"cost": 0.25, "cache_read_input_tokens": 7, "cache_creation_input_tokens": null,)";
    server.then({200, replace_all(reply("{}").body, R"("usage": {)", more)});
    server.then({200, replace_all(reply("{}").body, "usage", "other")});
    const llm::TokenUse tokens = ask().tokens;
    EXPECT_EQ(tokens.input, is_anthropic() ? 2107 : 2100);
    EXPECT_EQ(tokens.cost_dollars, 0.25);
    EXPECT_EQ(ask().tokens.input, std::nullopt);
}

TEST_P(Chat, WorksWithoutAKey) {
    environment.set("IOSAGE_LLM_KEY", "");
    environment.set(is_anthropic() ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY", key);
    server.then(reply("{}"));
    ask();
    const ReceivedRequest sent = server.requests().at(0);
    EXPECT_FALSE(sent.headers.contains("authorization") || sent.headers.contains("x-api-key"));
}

TEST_P(Chat, ReachesThisMachineWithoutAProxy) {
    const ChatServer proxy;
    environment.set("http_proxy", proxy.url());
    server.then(reply("{}"));
    ask();
    EXPECT_THAT(proxy.requests(), IsEmpty());
}

TEST_P(Chat, AsksOnceMoreWithoutARejectedSchema) {
    server.then(rejection(400, is_anthropic() ? "output_config: Extra inputs" : "response_format is unavailable"));
    EXPECT_THAT(failure().cause, HasSubstr("HTTP 400"));
    ASSERT_EQ(server.requests().size(), 2U);
    EXPECT_THAT(server.requests()[1].body, Not(HasSubstr("schema")));

    server.then(rejection(400, "json_schema is not supported")).then(reply("{}"));
    EXPECT_THAT(ask().notes, ElementsAre(HasSubstr("schema")));
}

TEST_P(Chat, RenamesTheLimitForAReasoningModelOnce) {
    choice = {.url = server.url() + (is_anthropic() ? "/v1/messages" : ""), .without_cache = true};
    server.then(rejection(400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
                               "'max_completion_tokens' instead."));
    EXPECT_THAT(failure().cause, HasSubstr("HTTP 400"));
    ASSERT_EQ(server.requests().size(), is_anthropic() ? 1U : 2U);
    if (!is_anthropic()) {
        EXPECT_THAT(server.requests()[1].body,
                    AllOf(HasSubstr(R"("max_completion_tokens": 4096)"), Not(HasSubstr("\"max_tokens"))));
    }
}

TEST_P(Chat, TakesAReplyThatEndsAtItsLastToken) {
    server.then(reply("{}", "end_turn", "eos"));
    EXPECT_EQ(ask().text, "{}");
}

TEST_P(Chat, LooksUpTheModelIfTheServerWantsOne) {
    choice = {.url = server.url() + (is_anthropic() ? "/v1/messages" : ""), .without_cache = true};
    const CannedResponse nameless = rejection(400, "model is required");
    server.then(nameless).then({200, R"({"data": [{"id": "only"}]})"}).then(reply("{}"));
    ask();
    ASSERT_EQ(server.requests().size(), 3U);
    EXPECT_THAT(server.requests()[0].body, Not(HasSubstr("model")));
    EXPECT_EQ(server.requests()[1].path, "/v1/models");
    EXPECT_THAT(server.requests()[2].body, HasSubstr(R"("model": "only")"));

    server.then(nameless).then({200, R"({"data": [{"id": "one"}, {"id": "two"}]})"});
    EXPECT_EQ(failure().help, "give --llm-model one of: one, two");
}

TEST_P(Chat, TheSitesPatternsSeeTheAddressThatWouldBeReached) {
    const auto obstacle = [&](const std::string& path) {
        choice.url = server.url() + path;
        return llm::LlmClient(choice, {}, std::vector{server.url() + "/allowed/*"}).obstacle().has_value();
    };
    EXPECT_FALSE(obstacle("/allowed/v1"));
    EXPECT_TRUE(obstacle("/allowed/../other/v1"));
}

TEST_P(Chat, WarnsOfACutPromptAndDoesNotKeepItsReply) {
    const TempFolder folder;
    use_cache(folder.path());
    for (int line = 0; line < 1000; ++line) {
        request.user += "stripe_count = 16\n";
    }
    server.then(reply("{}"));
    EXPECT_THAT(ask().notes, ElementsAre(AllOf(HasSubstr("cut the prompt"), HasSubstr("--llm-budget"))));
    EXPECT_FALSE(ask().from_cache);
}

} // namespace
} // namespace iosage::testing::chat_test
