#include <filesystem>
#include <thread>

#include "base/environment.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "support/llm/chat_fixture.h"

namespace iosage::testing::cache_test {
namespace {

namespace fs = std::filesystem;

class ChatCache : public ChatFixture {
protected:
    ChatCache() {
        use_cache(folder.path());
        server.then(reply("{}"));
    }
    [[nodiscard]] std::vector<std::string> files() const { return files_below(folder.path(), ""); }

    TempFolder folder;
};
IN_BOTH_WIRE_FORMATS(ChatCache);

TEST_P(ChatCache, AnswersTheSameQuestionOnly) {
    EXPECT_FALSE(ask().from_cache);
    const llm::LlmCall again = ask();
    EXPECT_TRUE(again.from_cache);
    EXPECT_EQ(again.text, "{}");
    EXPECT_EQ(again.model, "test-model");
    EXPECT_EQ(again.tokens.input, 2100);
    EXPECT_EQ(server.requests().size(), 1U);

    request.user += '!';
    EXPECT_FALSE(ask().from_cache);
    choice.model = "other";
    EXPECT_FALSE(ask().from_cache);
    choice.url += "/other";
    EXPECT_FALSE(ask().from_cache);
}

TEST_P(ChatCache, KeepsAndServesOnlyAcceptedReplies) {
    server.then(reply("{\"a\": oops}"));
    ask();
    EXPECT_FALSE(client().ask(request, [](const Node& answer) { static_cast<void>(answer.at("absent")); }).from_cache);
    request.user += '!';
    EXPECT_EQ(failure().text, "{\"a\": oops}");
    EXPECT_EQ(files().size(), 1U);
}

TEST_P(ChatCache, IsPrivateAndHoldsNeitherKeyNorPrompt) {
    ask();
    fs::remove(files().at(0));
    server.then({200, replace_all(reply("{\"a\": \"" + key + "\"}").body, "test-model", key)});
    EXPECT_EQ(ask().text, "{\"a\": \"<removed>\"}");
    EXPECT_THAT(read_file(files().at(0)), AllOf(Not(HasSubstr(key)), Not(HasSubstr("EVIDENCE"))));
    EXPECT_EQ(fs::status(files().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(fs::status(folder / "iosage/llm").permissions() & fs::perms::all, fs::perms::owner_all);
}

TEST_P(ChatCache, ADamagedOrNewerEntryIsReplaced) {
    ask();
    const std::string entry = read_file(files().at(0));
    for (const std::string& content : {std::string(), entry.substr(0, 40), replace_all(entry, "2100", "[]"),
                                       replace_all(entry, "\"format_version\": 1", "\"format_version\": 2")}) {
        write_file(files().at(0), content);
        EXPECT_FALSE(ask().from_cache);
        EXPECT_TRUE(ask().from_cache);
    }
}

TEST_P(ChatCache, AnUnusableFolderCostsOnlyTheCaching) {
    use_cache(folder.write("file", ""));
    ask();
    EXPECT_FALSE(ask().from_cache);
}

TEST_P(ChatCache, ThreadsCanShareAClient) {
    const llm::LlmClient shared = client();
    {
        std::array<std::jthread, 6> threads;
        for (std::jthread& thread : threads) {
            thread = std::jthread([&] { EXPECT_EQ(shared.ask(request, take_any).text, "{}"); });
        }
    }
    EXPECT_EQ(files().size(), 1U);
    EXPECT_TRUE(ask().from_cache);
}

TEST(ChatCacheFolder, FollowsTheXdgSpecification) {
    const TestEnvironment environment;
    environment.set("HOME", "/home/me");
    environment.set("XDG_CACHE_HOME", "/fast");
    EXPECT_EQ(cache_folder("llm"), "/fast/iosage/llm");
    environment.set("XDG_CACHE_HOME", "relative");
    EXPECT_EQ(cache_folder("llm"), "/home/me/.cache/iosage/llm");
    environment.set("HOME", "");
    EXPECT_EQ(cache_folder("llm"), "");
}

TEST(Sha256, GivesTheStandardsDigests) {
    EXPECT_EQ(sha256(""), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    EXPECT_EQ(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
              "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

} // namespace
} // namespace iosage::testing::cache_test
