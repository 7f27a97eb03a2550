#include "support/llm/endpoint.h"

#include "common/checks.h"
#include "support/llm/test_environment.h"

// Nothing here sends a request.
namespace iosage::testing::endpoint_test {
namespace {

class Endpoints : public ::testing::Test {
protected:
    static llm::Endpoint resolve(const llm::LlmOptions& choice) { return llm::resolve_endpoint(choice, {}); }
    static Error refusal(const llm::LlmOptions& choice) {
        return error_of([&] { resolve(choice); });
    }

    TestEnvironment environment;
};

TEST_F(Endpoints, WithNothingChosenTheErrorSaysHowToChoose) {
    environment.set("VLLM_API_KEY", "local-key");
    const Error error = refusal({});
    EXPECT_EQ(error.kind(), ErrorKind::usage);
    EXPECT_THAT(error.help(), AllOf(HasSubstr("ANTHROPIC_API_KEY"), HasSubstr("--llm-url"), HasSubstr("ollama")));
    EXPECT_THAT(refusal({.provider = "antropic"}).help(), HasSubstr("anthropic, openai"));
    EXPECT_EQ(refusal({.provider = "openai"}).help(), "set OPENAI_API_KEY");
}

TEST_F(Endpoints, TheFirstHostedProviderWithAVariableIsUsed) {
    environment.set("OPENROUTER_API_KEY", "router-key");
    EXPECT_EQ(resolve({}).url.shown(), "https://openrouter.ai/api/v1/chat/completions");
    EXPECT_EQ(resolve({}).limit_field, "max_tokens");

    environment.set("OPENAI_BASE_URL", "http://gateway.test/v1/");
    EXPECT_EQ(resolve({}).url.shown(), "http://gateway.test/v1/chat/completions");
    EXPECT_EQ(resolve({}).limit_field, "max_completion_tokens");
    EXPECT_EQ(resolve({}).key, "");

    environment.set("ANTHROPIC_API_KEY", " own-key\r\n");
    const llm::Endpoint endpoint = resolve({});
    EXPECT_EQ(endpoint.url.shown(), "https://api.anthropic.com/v1/messages");
    EXPECT_EQ(endpoint.format, llm::WireFormat::anthropic);
    EXPECT_EQ(endpoint.key, "own-key");
    EXPECT_EQ(endpoint.key_header, llm::KeyHeader::x_api_key);
    EXPECT_THAT(endpoint.model, StartsWith("claude"));
    EXPECT_EQ(resolve({.model = "other"}).model, "other");
}

TEST_F(Endpoints, AnthropicsTokenIsABearerToken) {
    environment.set("ANTHROPIC_AUTH_TOKEN", "own-token");
    EXPECT_EQ(resolve({}).key_header, llm::KeyHeader::bearer);
}

TEST_F(Endpoints, LocalServersNeedNeitherKeyNorModel) {
    EXPECT_EQ(resolve({.provider = "vllm"}).url.shown(), "http://localhost:8000/v1/chat/completions");
    EXPECT_EQ(resolve({.provider = "Ollama"}).url.shown(), "http://localhost:11434/v1/chat/completions");
    EXPECT_EQ(resolve({.provider = "llamacpp"}).url.shown(), "http://127.0.0.1:8080/v1/chat/completions");
    EXPECT_EQ(resolve({.provider = "llamacpp"}).model, "");
}

TEST_F(Endpoints, AUrlMayBeSpelledInSeveralWays) {
    for (const std::string path : {"", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1/chat/completions/"}) {
        EXPECT_EQ(resolve({.url = "HTTP://Node.test:81" + path}).url.shown(),
                  "http://node.test:81/v1/chat/completions");
    }
    for (const std::string path : {"", "/", "/v1", "/v1/messages"}) {
        EXPECT_EQ(resolve({"anthropic", "http://[::1]:81" + path}).url.shown(), "http://[::1]:81/v1/messages");
    }
    EXPECT_EQ(resolve({.url = "https://node.test:443/llm/v2"}).url.shown(),
              "https://node.test/llm/v2/chat/completions");
    EXPECT_EQ(resolve({.url = "http://node.test/v1/messages"}).format, llm::WireFormat::anthropic);
}

TEST_F(Endpoints, AProvidersKeyGoesOnlyToItsUrl) {
    environment.set("OPENAI_API_KEY", "own-key");
    environment.set("OPENAI_BASE_URL", "https://gateway.test/openai");
    for (const char* url : {"https://api.openai.com", "https://gateway.test/openai/"}) {
        EXPECT_EQ(resolve({.url = url}).provider, "openai");
        EXPECT_EQ(resolve({.url = url}).key, "own-key");
    }
    for (const char* url :
         {"http://api.openai.com/v1", "https://api.openai.com.other.test/v1", "https://gateway.test/x",
          "https://api.openai.com:8443/v1", "https://api.openai.com@other.test/v1"}) {
        EXPECT_EQ(resolve({.url = url}).key, "") << url;
        EXPECT_EQ(resolve({"openai", url}).key, "") << url;
        EXPECT_EQ(resolve({"openai", url}).key_variable, "IOSAGE_LLM_KEY");
    }
}

TEST_F(Endpoints, OurOwnKeyGoesToAnyUrl) {
    environment.set("OPENAI_API_KEY", "other-key");
    environment.set("IOSAGE_LLM_KEY", "own-key");
    EXPECT_EQ(resolve({}).key, "own-key");
    EXPECT_EQ(resolve({.url = "https://node.test"}).key, "own-key");
    environment.set("IOSAGE_LLM_KEY", "two\nlines");
    EXPECT_THAT(refusal({}).what(), AllOf(HasSubstr("IOSAGE_LLM_KEY"), Not(HasSubstr("lines"))));
}

TEST_F(Endpoints, CredentialsInAUrlAreNeverShown) {
    EXPECT_EQ(resolve({.url = "https://me:hunter2@node.test/v1?code=hunter2"}).url.shown(),
              "https://node.test/v1/chat/completions");
    for (const char* url :
         {"ftp://me:hunter2@node.test", "me:hunter2@node.test", "file:///hunter2", "http://me:hunter2",
          "http://me:1/hunter2@node.test", "http://me:hunter2@", "http://a b/hunter2"}) {
        const Error error = refusal({.url = url});
        EXPECT_EQ(error.subject(), "--llm-url");
        EXPECT_THAT(error.what() + error.help(), Not(HasSubstr("hunter2")));
    }
}

TEST_F(Endpoints, ABrokenVariableStopsOnlyItsProvider) {
    environment.set("OPENAI_BASE_URL", "nonsense");
    EXPECT_EQ(refusal({}).subject(), "OPENAI_BASE_URL");
    EXPECT_EQ(resolve({.url = "http://node.test"}).provider, "custom");
}

TEST_F(Endpoints, AMistypedAddressIsRefused) {
    for (const char* url : {"http:///v1", "http://:8000", "http://node.test:0", "http://node.test:65536",
                            "http://node.test:80a", "http://[::1", "http://[fe80::1%25eth0]", "http://a@b@node.test"}) {
        EXPECT_EQ(refusal({.url = url}).subject(), "--llm-url") << url;
    }
}

TEST_F(Endpoints, ASiteCanDefineProviders) {
    TempFolder folder;
    const auto resolve_with = [&](const std::string& content) {
        folder.write("llm.toml", content);
        return llm::resolve_endpoint({.provider = "site"}, KnowledgeFiles(folder.path()));
    };
    const std::string file = "format_version = 1\n[providers.site]\nformat = 'openai'\nurl = 'https://llm.test/api'\n";
    EXPECT_EQ(resolve_with(file).url.shown(), "https://llm.test/api/chat/completions");
    EXPECT_THAT(error_of([&] { resolve_with(file + "modle = 'm'"); }).what(), HasSubstr("llm.toml:5"));
    EXPECT_EQ(error_of([&] { resolve_with("format_version = 2"); }).kind(), ErrorKind::unsupported);
}

TEST_F(Endpoints, AKeyCrossesNoNetworkInClearTextUnlessTheHostIsNamed) {
    EXPECT_EQ(resolve({.url = "http://node.test"}).key, "");
    EXPECT_THAT(refusal({.url = "http://me:hunter2@node.test"}).what(),
                AllOf(HasSubstr("clear"), Not(HasSubstr("hunter2"))));
    environment.set("IOSAGE_LLM_KEY", "own-key");
    EXPECT_THAT(refusal({.url = "http://node.test"}).help(), HasSubstr("IOSAGE_CLEAR_TEXT_HOSTS=node.test"));
    EXPECT_EQ(resolve({.url = "http://127.0.0.1:8000"}).key, "own-key");
    EXPECT_EQ(resolve({.url = "http://[::1]:8000"}).key, "own-key");
    for (const char* name : {"http://127.0.0.1.1", "http://127.0.0.300", "http://localhost@node.test"}) {
        EXPECT_EQ(refusal({.url = name}).kind(), ErrorKind::usage) << name;
    }
    environment.set("IOSAGE_CLEAR_TEXT_HOSTS", "node.test");
    EXPECT_EQ(resolve({.url = "http://node.test"}).key, "own-key");
}

} // namespace
} // namespace iosage::testing::endpoint_test
