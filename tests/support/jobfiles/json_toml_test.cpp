#include "base/node.h"
#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

JobFile json(std::string text) {
    return {"a.json", std::move(text), Syntax::json};
}
JobFile toml(std::string text) {
    return {"a.toml", std::move(text), Syntax::toml};
}

TEST(JsonFile, ReadsNestedValuesAndEscapes) {
    EXPECT_EQ(listing(json(R"({"a": [1, {"b": "x\n\u00e9\ud83d\ude00"}], "c": null})")),
              (Texts{"a/0=1", "a/1/b=x\né\xF0\x9F\x98\x80", "c=null"}));
}

TEST(JsonFile, HalfASurrogatePairLeavesTheNextCharacterAlone) {
    EXPECT_EQ(listing(json(R"(["\ud83d\u0041\udce9"])")), (Texts{"0=\uFFFDA\uFFFD"}));
}

TEST(JsonFile, AChangeKeepsTheLayout) {
    EXPECT_EQ(with(json("\xEF\xBB\xBF{\r\n\t\"a\" : 1 ,\r\n\t\"b\":2}"), "a", "x\"y"),
              "\xEF\xBB\xBF{\r\n\t\"a\" : \"x\\\"y\" ,\r\n\t\"b\":2}");
}

TEST(JsonFile, ATruthValueStaysOne) {
    EXPECT_EQ(with(json(R"({"a": true})"), "a", "no"), R"({"a": false})");
    EXPECT_EQ(with(json(R"({"a": "YES"})"), "a", "NO"), R"({"a": "NO"})");
}

TEST(JsonFile, NumbersAreQuotedWhereTheOthersAre) {
    const JobFile file = json(R"({"STEPS": "5", "DIM": "16 M"})");
    EXPECT_EQ(with(file, "STEPS", "6"), R"({"STEPS": "6", "DIM": "16 M"})");
    EXPECT_EQ(with(file, "DIM", "64"), R"({"STEPS": "5", "DIM": "64"})");
    EXPECT_EQ(with(file, "N", "1"), R"({"STEPS": "5", "DIM": "16 M", "N": "1"})");
}

TEST(JsonFile, ANewKeyGetsItsCommaAndItsGroups) {
    EXPECT_EQ(with(json("{\n  \"a\": 1\n}\n"), "b/c", "true"), "{\n  \"a\": 1,\n  \"b\": {\"c\": true}\n}\n");
    EXPECT_EQ(with(json("{}"), "b", "007"), R"({"b": "007"})");
    EXPECT_EQ(with(json("{\n}"), "b", "1"), "{\n  \"b\": 1\n}");
}

TEST(JsonFile, EveryRecordOfAListGetsTheKey) {
    EXPECT_EQ(with(json(R"([{"a": 1}, {"b": 2}])"), "*/a", "3"), R"([{"a": 3}, {"b": 2, "a": 3}])");
}

TEST(JsonFile, RemovalTakesOneComma) {
    const JobFile file = json("{\n  \"a\": 1,\n  \"b\": [2, 3]\n, \"c\": 4\n}");
    EXPECT_EQ(without(file, "a"), "{\n  \"b\": [2, 3]\n, \"c\": 4\n}");
    EXPECT_EQ(without(file, "b/0"), "{\n  \"a\": 1,\n  \"b\": [3]\n, \"c\": 4\n}");
    EXPECT_EQ(without(json("{\n  \"a\": 1,\n  \"b\": 2\n}"), "b"), "{\n  \"a\": 1\n}");
}

TEST(JsonFile, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(json("{\n\"a\": 1\n\"b\": 2}")), 3U);
    EXPECT_EQ(fault_line(json("{\n\"a\": tru\n}")), 2U);
    EXPECT_EQ(with(json("{\"a\": 1"), "a", "2"), refused);
}

TEST(TomlFile, ReadsTablesDottedKeysAndAllKindsOfText) {
    EXPECT_EQ(
        listing(toml("a.b = 'c:\\x' # c\n[t]\ns = \"\"\"\nx\"y\"\"\"\ni = {j = [1, 2]}\n[[r]]\nk = 1\n[[r]]\nk = 2\n")),
        (Texts{"a/b=c:\\x", "t/s=x\"y", "t/i/j/0=1", "t/i/j/1=2", "r/0/k=1", "r/1/k=2"}));
}

TEST(TomlFile, AChangeKeepsQuotesAndComments) {
    EXPECT_EQ(with(toml("[io]\r\nmode   = 'a' # c\r\n"), "io/mode", "b"), "[io]\r\nmode   = 'b' # c\r\n");
    EXPECT_EQ(with(toml("mode = 'a'"), "mode", "it's"), "mode = \"it's\"");
    EXPECT_EQ(with(toml("sync = true"), "sync", "False"), "sync = false");
}

TEST(TomlFile, ANewKeyGoesIntoItsOwnTable) {
    const JobFile file = toml("[a]\nx = 1\n\n[b.c]\ny.z = 2\ni = { j = 3 }\n");
    EXPECT_EQ(with(file, "top", "1"), "top = 1\n" + file.text);
    EXPECT_EQ(with(file, "a/n", "w"), "[a]\nx = 1\nn = \"w\"\n\n[b.c]\ny.z = 2\ni = { j = 3 }\n");
    EXPECT_EQ(with(file, "b/n", "4"), file.text + "\n[b]\nn = 4\n");
    EXPECT_EQ(with(file, "b/c/y/n", "4"), "[a]\nx = 1\n\n[b.c]\ny.z = 2\ny.n = 4\ni = { j = 3 }\n");
    EXPECT_EQ(with(file, "b/c/i/n", "4"), "[a]\nx = 1\n\n[b.c]\ny.z = 2\ni = { j = 3, n = 4 }\n");
    EXPECT_EQ(with(file, "d e/n", "4"), file.text + "\n[\"d e\"]\nn = 4\n");
}

TEST(TomlFile, RemovalTakesALineOrAComma) {
    EXPECT_EQ(without(toml("a = 1\nb = { c = 2, d = 3 }\n"), "a"), "b = { c = 2, d = 3 }\n");
    EXPECT_EQ(without(toml("b = { c = 2, d = 3 }\n"), "b/d"), "b = { c = 2 }\n");
}

TEST(JsonAndToml, ATemplateIsEditedThoughStrictParsersRefuseIt) {
    EXPECT_EQ(with(toml("a = $N\nb = 1\n"), "b", "2"), "a = $N\nb = 2\n");
    EXPECT_EQ(with(json("{\"a\": $N, \"b\": 1,} // c"), "b", "2"), "{\"a\": $N, \"b\": 2,} // c");
}

TEST(TomlFile, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(toml("a = 1\nb\n")), 2U);
    EXPECT_EQ(fault_line(toml("a = 1\n\na = 2\n")), 3U);
    EXPECT_EQ(fault_line(toml("")), 0U);
}

TEST(JsonAndToml, StrictParsersReadAwkwardTextBack) {
    for (const std::string value : {"", "a\"b\\c", "it's", "two\nlines\t", "é # x", "1.", "\x01\x7F", "'''"}) {
        for (const std::string key : {"a", "b"}) {
            EXPECT_EQ(parse_json(with(json(R"({"a": "x"})"), key, value), "a").at(key).text(), value);
            EXPECT_EQ(parse_toml(with(toml("a = 'x'\n"), key, value), "a").at(key).text(), value);
        }
    }
}

} // namespace
} // namespace iosage::jobfiles
