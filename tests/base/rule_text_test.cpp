#include "base/rule_text.h"

#include <fmt/format.h>

#include "common/checks.h"

namespace iosage::testing::rule_text_test {
namespace {

constexpr std::array<Expression::Variable, 1> variables{{{"nodes"}}};

std::string expanded(std::string_view text, Braces braces) {
    return expand_template(text, braces,
                           [](std::string_view name, double factor) { return fmt::format("<{} {}>", factor, name); });
}

TEST(RuleText, PlaceholdersAreFilledAndAScriptKeepsItsBraces) {
    EXPECT_EQ(expanded("${nodes} for {4*nodes}", Braces::all_placeholders), "$<1 nodes> for <4 nodes>");
    EXPECT_EQ(expanded("${nodes} {a,b} {} {{nodes}} {", Braces::shared_with_scripts),
              "${nodes} {a,b} {} {<1 nodes>} {");
    EXPECT_EQ(error_of([] { expanded("a {Nodes} b", Braces::all_placeholders); }).cause(),
              "{Nodes} is not a placeholder");
}

TEST(RuleText, ConditionsComeSinglyOrInAList) {
    const Node root = parse_toml("one = 'nodes > 1'\ntwo = ['nodes > 1', 'nodes < 9']", "r.toml");
    EXPECT_EQ(read_conditions(root, "one", variables).size(), 1U);
    EXPECT_EQ(read_conditions(root, "two", variables).at(1).text(), "nodes < 9");
    EXPECT_THAT(read_conditions(root, "none", variables), IsEmpty());
}

TEST(RuleText, AMistakeNamesTheLineOfItsItemAndTheChoices) {
    const Node root = parse_toml("when = ['nodes > 1',\n'nodez < 9']\nlines = ['{nodes}',\n'{nodez}']", "r.toml");
    const Error condition = error_of([&] { read_conditions(root, "when", variables); });
    EXPECT_EQ(condition.subject(), "r.toml:2");
    EXPECT_THAT(condition.help(), HasSubstr("the names are nodes"));
    const Error text = error_of([&] { check_template(root.at("lines"), Braces::shared_with_scripts, variables); });
    EXPECT_EQ(text.subject(), "r.toml:4");
    EXPECT_EQ(text.cause(), "lines: {nodez} is not known");
}

} // namespace
} // namespace iosage::testing::rule_text_test
