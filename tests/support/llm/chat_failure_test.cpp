#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>

#include "base/descriptor.h"
#include "support/llm/chat_fixture.h"

namespace iosage::testing::chat_failure_test {
namespace {

using ::testing::DoubleNear;

class ChatFailure : public ChatFixture {
protected:
    static CannedResponse busy(const std::map<std::string, std::string>& headers) {
        return {429, rejection(429, "slow down").body, headers};
    }
};
IN_BOTH_WIRE_FORMATS(ChatFailure);

TEST_P(ChatFailure, LastingErrorsAreExplainedAndNotRetried) {
    const std::vector<std::pair<CannedResponse, std::string>> cases{
        {rejection(401, "invalid key"), "IOSAGE_LLM_KEY"},
        {rejection(404, "no such model"), "--llm-model"},
        {rejection(402, "pay first"), "add credit"},
        {rejection(429, "see your plan", "insufficient_quota"), "add credit"},
        {rejection(400, "prompt is too long: 9000 tokens"), "--llm-budget"},
        {rejection(400, "too many", "exceed_context_size_error"), "--llm-budget"},
        {{413, ""}, "--llm-budget"},
        {{400, R"({"object": "error", "message": "maximum context length is 8", "code": 400})"}, "--llm-budget"},
        {{403, "<html>Blocked</html>"}, "https_proxy"},
        {{200, "<!DOCTYPE html><title>Log in</title>"}, "https_proxy"},
        {{200, R"({"choices": [], "content": 3})"}, "--llm-url"},
        {{200, "[1, 2"}, "--llm-url"},
        {{200, std::string(5 * MiB, ' ')}, "--llm-url"},
        {{200, R"({"error": {"code": 402, "message": "pay first"}})"}, "add credit"},
        {{500, "", {{"x-should-retry", "false"}}}, "try again later"},
        {reply("", "refusal", "content_filter"), "another model"},
        {reply("{}", "tool_use", "tool_calls"), "another model"},
        {reply(" "), "--llm-max-tokens"},
    };
    for (const auto& [response, help] : cases) {
        const std::size_t before = server.requests().size();
        server.then(response);
        EXPECT_THAT(failure().help, HasSubstr(help)) << response.body.substr(0, 200);
        EXPECT_EQ(server.requests().size(), before + 1) << response.body.substr(0, 200);
    }
}

TEST_P(ChatFailure, ACutOffReplyNamesTheLimitAndItsCost) {
    choice.max_tokens = 640;
    server.then(reply("{\"a\":", "max_tokens", "length"));
    const llm::LlmCall error = failure();
    EXPECT_THAT(error.cause, ::testing::EndsWith("the reply was cut off at 640 tokens"));
    EXPECT_THAT(error.help, HasSubstr("--llm-max-tokens"));
    EXPECT_EQ(error.tokens.output, 640);

    choice.max_tokens = 4096;
    server.then(reply("{\"a\":", "model_context_window_exceeded", "length"));
    EXPECT_THAT(failure().help, StartsWith("lower --llm-budget"));
}

TEST_P(ChatFailure, ARefusalGivesItsReason) {
    const std::string body = reply("", "refusal", "stop").body;
    server.then({200, is_anthropic()
                          ? replace_all(body, R"("stop_sequence": null)", R"("stop_details": {"explanation": "no"})")
                          : replace_all(body, R"("refusal": null)", R"("refusal": "no")")});
    EXPECT_THAT(failure().cause, ::testing::EndsWith("the model refused to answer: no"));
}

TEST_P(ChatFailure, ServerErrorsAreRetriedTwiceWithGrowingDelays) {
    server.then(rejection(529, "overloaded"));
    EXPECT_THAT(failure().cause, ::testing::EndsWith("the server failed, after 3 attempts (HTTP 529): overloaded"));
    EXPECT_THAT(delays, ElementsAre(DoubleNear(0.4375, 0.0625), DoubleNear(0.875, 0.125)));
}

TEST_P(ChatFailure, APassingErrorIsOvercomeEvenInsideASuccess) {
    server.then({502, "<html>Bad Gateway</html>"}).then({200, R"({"error": {"code": 503}})"}).then(reply("{}"));
    EXPECT_EQ(ask().text, "{}");
}

TEST_P(ChatFailure, TheServersDelayIsHonoured) {
    for (const CannedResponse& response :
         {busy({{"Retry-After", "2.5"}}), busy({{"retry-after-ms", "40"}, {"Retry-After", "1"}}),
          busy({{"Retry-After", "Wed, 21 Oct 2026 07:28:30 GMT"}, {"Date", "Wed, 21 Oct 2026 07:28:00 GMT"}}),
          busy({{"Retry-After", "soon"}}), busy({{"Retry-After", "-1"}})}) {
        server.then(response).then(reply("{}"));
        ask();
    }
    EXPECT_THAT(delays, ElementsAre(2.5, 0.04, 30, DoubleNear(0.4375, 0.0625), DoubleNear(0.4375, 0.0625)));
}

TEST_P(ChatFailure, ALongDelayIsReportedAndNotWaitedFor) {
    server.then(busy({{"Retry-After", "3600"}}));
    EXPECT_THAT(failure().help, HasSubstr("try again in 1 h"));
    EXPECT_EQ(delays.size(), is_anthropic() ? 2U : 0U);
    EXPECT_THAT(delays, Each(::testing::Le(1)));
}

TEST_P(ChatFailure, ATimeOutNamesItsOption) {
    choice.timeout_seconds = 0.3;
    server.then({.delay = std::chrono::minutes(1)});
    EXPECT_THAT(failure().help, HasSubstr("--llm-timeout"));
    EXPECT_EQ(delays.size(), 2U);
}

TEST_P(ChatFailure, ARedirectIsNotFollowed) {
    const ChatServer other;
    server.then({307, "", {{"Location", other.url()}}});
    EXPECT_THAT(failure().cause, HasSubstr("redirects"));
    EXPECT_THAT(other.requests(), IsEmpty());
}

TEST_P(ChatFailure, AnEchoedKeyIsRemoved) {
    for (const CannedResponse& response :
         {rejection(401, "bad " + key), rejection(401, "bad " + replace_all(key, "/", "\\/")),
          CannedResponse{400, std::string(392, '.') + key}, CannedResponse{200, "<p>" + key}, reply("", key, key)}) {
        server.then(response);
        EXPECT_THAT(failure().cause, Not(HasSubstr("open/"))) << response.body;
    }
}

TEST_P(ChatFailure, CredentialsOfTheUrlAreSentButNotShown) {
    environment.set("IOSAGE_LLM_KEY", "");
    choice.url = replace_all(server.url(), "//", "//me:hunter2@") + "/v1?code=letmein";
    server.then({400, "hunter2 letmein\x1B[2J\nAuthorization: Basic bWU6aHVudGVyMg=="});
    EXPECT_THAT(failure().cause, ::testing::EndsWith("<removed> <removed>\\x1b[2J Authorization: Basic <removed>"));
    EXPECT_THAT(server.requests().at(0).path, HasSubstr("?code=letmein"));
    EXPECT_EQ(server.requests().at(0).headers.at("authorization"), "Basic bWU6aHVudGVyMg==");
}

/// A port that refuses connections, and that no other program can take meanwhile.
class ClosedPort {
public:
    ClosedPort() {
        auto* const any = reinterpret_cast<sockaddr*>(&address_);
        socklen_t size = sizeof address_;
        if (::bind(socket_.get(), any, size) != 0 || ::getsockname(socket_.get(), any, &size) != 0) {
            throw system_error("127.0.0.1", "bind", errno);
        }
    }
    [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(ntohs(address_.sin_port)); }

private:
    Descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

TEST_P(ChatFailure, NoConnectionNamesTheUrl) {
    const ClosedPort port;
    choice.url = port.url();
    const llm::LlmCall error = failure();
    EXPECT_THAT(error.cause, StartsWith(port.url()));
    EXPECT_THAT(error.cause, HasSubstr(": cannot connect, after 3 attempts"));
    EXPECT_THAT(error.help, HasSubstr("--llm-url"));
}

} // namespace
} // namespace iosage::testing::chat_failure_test
