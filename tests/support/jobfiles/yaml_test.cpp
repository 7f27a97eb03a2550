#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

JobFile yaml(std::string text) {
    return {"a.yaml", std::move(text), Syntax::yaml};
}

TEST(YamlFile, ReadsBlocksBracketsAndScalars) {
    EXPECT_EQ(listing(yaml("%YAML 1.1\n---\na:\n- x: 'it''s' # c\n  y: [1, {z: \"q\\n\"}]\nb: http://h/#f\nc:\n"
                           "d: |\n  k: v\ne: one\n  two\nf: ${g.h}/i\n")),
              (Texts{"a/0/x=it's", "a/0/y/0=1", "a/0/y/1/z=q\n", "b=http://h/#f", "c=", "d=k: v", "e=one two",
                     "f=${g.h}/i"}));
}

TEST(YamlFile, AChangeKeepsQuotesAndComments) {
    EXPECT_EQ(with(yaml("reader:\r\n  threads:  0  # debug\r\n"), "reader/threads", "4"),
              "reader:\r\n  threads:  4  # debug\r\n");
    EXPECT_EQ(with(yaml("a: 'x'"), "a", "it's"), "a: 'it''s'");
    EXPECT_EQ(with(yaml("a:  # c\n"), "a", "1"), "a: 1  # c\n");
}

TEST(YamlFile, TextThatWouldReadAsSomethingElseIsQuoted) {
    EXPECT_EQ(with(yaml("a: x\n"), "a", "no"), "a: \"no\"\n");
    EXPECT_EQ(with(yaml("a: x\n"), "a", "k: v"), "a: \"k: v\"\n");
    EXPECT_EQ(with(yaml("a: x\n"), "a", "/scratch/y"), "a: /scratch/y\n");
}

TEST(YamlFile, ATruthValueStaysOne) {
    EXPECT_EQ(with(yaml("a: False\n"), "a", "True"), "a: True\n");
    EXPECT_EQ(with(yaml("a: Off\n"), "a", "On"), "a: true\n");
}

TEST(YamlFile, ANewKeyTakesTheIndentationOfItsGroup) {
    const JobFile file = yaml("a:\n    b: 1 # c\n\n# next\nc:\nd: {e: 2}");
    EXPECT_EQ(with(file, "a/n", "3"), "a:\n    b: 1 # c\n    n: 3\n\n# next\nc:\nd: {e: 2}");
    EXPECT_EQ(with(file, "c/n", "3"), "a:\n    b: 1 # c\n\n# next\nc:\n    n: 3\nd: {e: 2}");
    EXPECT_EQ(with(file, "d/n", "3"), "a:\n    b: 1 # c\n\n# next\nc:\nd: {e: 2, n: 3}");
    EXPECT_EQ(with(file, "g/n", "3"), file.text + "\ng:\n    n: 3");
    EXPECT_EQ(with(yaml("# empty\n"), "a", "1"), "# empty\na: 1\n");
}

TEST(YamlFile, EveryEngineOfAdiosGetsTheParameter) {
    EXPECT_EQ(
        with(yaml("---\n- IO: a\n  Engine:\n    Type: BP5\n    NumAggregators: 1\n  Variables:\n    - Variable: U\n"
                  "- IO: b\n  Engine:\n    Type: BP5\n"),
             "*/Engine/NumAggregators", "8"),
        "---\n- IO: a\n  Engine:\n    Type: BP5\n    NumAggregators: 8\n  Variables:\n    - Variable: U\n"
        "- IO: b\n  Engine:\n    Type: BP5\n    NumAggregators: 8\n");
}

TEST(YamlFile, AnAnchorInUseIsLeftAloneButItsAliasCanChange) {
    const JobFile file = yaml("a: &n 1\nb: *n\n");
    EXPECT_EQ(values_of(file, "b"), (Texts{"1"}));
    EXPECT_EQ(with(file, "a", "2"), refused);
    EXPECT_EQ(with(file, "b", "2"), "a: &n 1\nb: 2\n");
}

TEST(YamlFile, RemovingTheLastMemberLeavesAnEmptyGroup) {
    EXPECT_EQ(without(yaml("a:\n  b: 1\n  c: 2\n"), "a/b"), "a:\n  c: 2\n");
    EXPECT_EQ(without(yaml("a:\n  b: 1\n"), "a/b"), "a:\n  {}\n");
    EXPECT_EQ(without(yaml("a:\n- 1\n"), "a/0"), "a:\n  []\n");
}

TEST(YamlFile, AKeyWithoutAValueHidesNothingAfterIt) {
    EXPECT_EQ(with(yaml("x: {a:}\nb: 1\n"), "b", "2"), "x: {a:}\nb: 2\n");
}

TEST(YamlFile, WhatIsNotSupportedIsNoFaultButIsNotEdited) {
    for (const char* text : {"a: 1\n? b\n: 2\n", "a: 1\nb: {{ template }}\n"}) {
        EXPECT_EQ(fault_line(yaml(text)), 0U) << text;
        EXPECT_EQ(with(yaml(text), "a", "2"), refused) << text;
    }
}

TEST(YamlFile, BytesOfAnyEncodingAreKept) {
    const std::string head = "\xEF\xBB\xBF# \xFF\x1B\r\né: \"Z\xE9\\_\\u00e9.\" # €\r\nb: > # Z\r\n  à\r\n  Z.\r\nc: ";
    EXPECT_EQ(listing(yaml(head + "1")), (Texts{"é=Z\xE9\u00A0é.", "b=à Z.", "c=1"}));
    EXPECT_EQ(with(yaml(head + "1"), "c", "2"), head + "2");
}

TEST(YamlFile, PlaceholdersAndTabsThatIndentNothingAreRead) {
    const JobFile file = yaml("a:\t@N@\n\t\n\t# c\nb:\n-\t%N%\n- [?\?\?, '-\t']\nc: &x.y ${d:e}\nf: *x.y\n");
    EXPECT_EQ(fault_line(file), 0U);
    EXPECT_EQ(listing(file), (Texts{"a=@N@", "b/0=%N%", "b/1/0=?\?\?", "b/1/1=-\t", "c=${d:e}", "f=${d:e}"}));
}

TEST(YamlFile, AReturnAloneEndsAComment) {
    EXPECT_EQ(with(yaml("# c\ra: 1 # c\rb: 2\r"), "b", "3"), "# c\ra: 1 # c\rb: 3\r");
}

TEST(YamlFile, ATagStaysBeforeItsValue) {
    const std::string head = "%TAG !h! tag:a.org,2000:\n---\na: !h!n &x ";
    EXPECT_EQ(with(yaml(head + "1\n"), "a", "2"), head + "2\n");
}

TEST(YamlFile, OnlyTheFirstDocumentIsReadAndEdited) {
    EXPECT_EQ(with(yaml("a: 1\n---\na: [\n"), "a", "2"), "a: 2\n---\na: [\n");
    EXPECT_EQ(with(yaml("a: 1\n...\nb: 1\n"), "b", "2"), "a: 1\nb: 2\n...\nb: 1\n");
    EXPECT_EQ(with(yaml("{a: 1} x\n"), "a", "2"), refused);
}

TEST(YamlFile, AnAliasOfAGroupIsNotExpanded) {
    const JobFile file = yaml("a: &a\n  x: 1\nb: &b [*a, *a]\nc: [*b, *b]\n");
    EXPECT_EQ(listing(file), (Texts{"a/x=1", "b/0=*a", "b/1=*a", "c/0=*b", "c/1=*b"}));
    EXPECT_EQ(with(file, "a/x", "2"), refused);
}

TEST(YamlFile, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(yaml("a: 1\n  b: 2\n")), 2U);
    EXPECT_EQ(fault_line(yaml("a:\n\tb: 2\n")), 2U);
    EXPECT_EQ(fault_line(yaml("a: 1\nb: c: d\n")), 2U);
    EXPECT_EQ(fault_line(yaml("a: 1\nb: *.h5\n")), 2U);
}

} // namespace
} // namespace iosage::jobfiles
