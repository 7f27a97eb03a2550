#include <cmath>

#include "base/text.h"
#include "common/checks.h"
#include "common/files.h"
#include "explore/aggregate/counter_aggregate.h"
#include "support/jobfiles/variables.h"
#include "workflow/scoring/answers.h"

namespace iosage::testing::extreme_values_test {
namespace {

TEST(ExtremeValues, WhatIsNotFiniteIsNoNumber) {
    for (const char* text : {"nan", "-NaN", "inf", "Infinity", "1e999"}) {
        EXPECT_EQ(parse_real(text), std::nullopt) << text;
    }
    const std::string answer = R"({"id": "a", "predicted": "b", "confidence": "nan%"})";
    EXPECT_THAT(error_of([&] { workflow::read_answers(answer, "answers"); }).cause(), HasSubstr("not a probability"));
}

TEST(ExtremeValues, TheParsersOwnNanIsNoDamage) {
    const std::string text = read_file(source_path("tests/fuzz/seeds/darshan-text/records"));
    const Profile profile = read_bytes(replace_all(text, "POSIX_F_META_TIME\t1.5", "POSIX_F_META_TIME\t-nan"));
    EXPECT_EQ(profile.warnings, read_bytes(text).warnings);
    EXPECT_TRUE(std::isnan(profile.table(Module::posix)[0].real(posix::F_META_TIME)));
}

TEST(ExtremeValues, CountsOfCallsThatOverflowTheirSumAreLeftOut) {
    const std::string log = read_file(source_path("tests/fuzz/finds/darshan-log/call-counts-that-overflow-their-sum"));
    const Profile profile = read_bytes(log);
    EXPECT_THAT(profile.warnings, Contains(HasSubstr("impossible")));
    EXPECT_THAT(explore::aggregate_counters(profile).cells,
                AllOf(Not(IsEmpty()), Each(::testing::Field(&explore::Cell::calls, ::testing::Lt(1'000'000)))));
}

TEST(ExtremeValues, OnlyTheDotsOfAKeyCountAsNesting) {
    const std::string dots(100, '.');
    const Node root =
        parse_toml(replace_all("# @\na.b = \"\\\"@\"\nc = '@'\nd = \"\"\"\n\"@\"\"\"\"\ne = [", "@", dots) +
                       replace_all(dots, ".", "0.5,") + "]\n",
                   "a.toml");
    EXPECT_EQ(root.at("d").text(), '"' + dots + '"');
    EXPECT_EQ(root.at("e").items().size(), 100U);
}

TEST(ExtremeValues, VariablesAreLookedUpAfreshAfterAnEditAndNotInAnEndlessScript) {
    jobfiles::JobFile script{"job.sh", "A=1\nsrun $A\n", jobfiles::Syntax::shell};
    const auto expanded = [&] { return expand_word(script, read_commands(script).at(1), "$A"); };
    EXPECT_EQ(expanded(), "1");
    script.text[2] = '2';
    EXPECT_EQ(expanded(), "2");
    script.text += replace_all(std::string(3000, '.'), ".", "srun $A\n");
    EXPECT_EQ(expanded(), "$A");
}

} // namespace
} // namespace iosage::testing::extreme_values_test
