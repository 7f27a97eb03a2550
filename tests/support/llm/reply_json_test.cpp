#include "support/llm/response.h"

#include <gtest/gtest.h>

#include <vector>

namespace iosage::testing::reply_json_test {
namespace {

TEST(ReplyJson, IsFoundInAnyWrapping) {
    const std::string object = R"({"edits": [{"new": "a \"}\" ``` </think> {"}], "n": 1})";
    const std::string draft = R"({"draft": "which is longer than the answer that comes after the thinking"})";
    const std::vector<std::string> texts{object,
                                         "\n " + object + "\n",
                                         "```json\n" + object + "\n```",
                                         "```\r\n" + object + "\r\n```\r\nDone.",
                                         "<think>" + draft + "</think>\n" + object,
                                         "Hmm, " + draft + "</think>" + object,
                                         "<think>a</think><think>" + draft + "</think>```json\n" + object + "```"};
    for (const std::string& text : texts) {
        EXPECT_EQ(llm::json_in_reply(text).at("edits").items().at(0).at("new").text(), R"(a "}" ``` </think> {)")
            << text;
    }
}

TEST(ReplyJson, BracesInProseAreSkipped) {
    const std::string object = R"({"edits": [], "why": "none"})";
    EXPECT_EQ(llm::json_in_reply("Use ${HOME}, { or {\"a\": 1}:\n" + object + "\nOr else {}.").at("why").text(),
              "none");
}

TEST(ReplyJson, NoPartOfABrokenObjectPassesAsTheAnswer) {
    for (const char* text : {"", "No.", "[1, 2]", "{", R"({"edits": [{"a": 1}, {"b")", R"({"edits": [{"a": 1},]})",
                             R"(<think>{"a": 1})", R"({"a": "\)", R"({'edits': {}})", R"({edits: [{"a": 1}]})"}) {
        EXPECT_EQ(llm::json_in_reply(text).type(), Node::Type::null) << text;
    }
    EXPECT_EQ(llm::json_in_reply(std::string(200'000, '{')).type(), Node::Type::null);
}

} // namespace
} // namespace iosage::testing::reply_json_test
