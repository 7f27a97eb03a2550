#include "base/expression.h"

#include <cmath>

#include "common/checks.h"
#include "common/property.h"

namespace iosage::testing::expression_test {
namespace {

constexpr std::array<Expression::Variable, 3> variables{{{"size"}, {"file", true}, {"unknown"}}};

bool holds(const std::string& text) {
    const std::array<Expression::Value, 3> values{{{2048}, {0, "/a/b.h5"}, {NAN}}};
    return Expression(text, variables, "--where").holds(values);
}

TEST(Expression, FollowsTheUsualPrecedenceAndKnowsUnits) {
    for (const char* text :
         {"1 + 2 * 3 == 7", "10 - 4 - 3 = 3", "-2 * -2 == 4", "size == 2 KiB", "SIZE>=2kib AND size<1MiB", "50% == .5",
          "2 min == 1.2e2 s", "1 or 0 and 0", "not size < 1", "file ~ '*.h5' && file != \"x\"",
          "abs(-1) + min(2, 3) + max(2, 3) == 6", "not (unknown > 0)"}) {
        EXPECT_TRUE(holds(text)) << text;
    }
    for (const char* text :
         {"(1 or 0) and 0", "file ~ 'b.h5'", "unknown != 1", "unknown == unknown", "unknown", "1 / 0 > 0"}) {
        EXPECT_FALSE(holds(text)) << text;
    }
}

TEST(Expression, AFaultIsNamedWithItsPlace) {
    for (const auto& [text, cause] :
         std::vector<std::pair<std::string, std::string>>{{"sise > 1", "an unknown name stands before \"sise"},
                                                          {"size > 4 KB", "not a unit"},
                                                          {"size >", "a value is missing at the end"},
                                                          {"(size > 1", "\")\" is missing"},
                                                          {"file == 1", "compared with a number"},
                                                          {"file", "text stands"},
                                                          {"file ~ '*", "not closed"},
                                                          {"size 1", "an operator is missing"},
                                                          {std::string(5000, '('), "longer than"}}) {
        const std::string& condition = text;
        EXPECT_THAT(error_of([&] { holds(condition); }).cause(), HasSubstr(cause));
    }
}

PROPERTY(Expression, AnyWordsGiveAnAnswerOrAUsageError) {
    const std::vector<std::string> words{"size", "file", "'x'", "1", "1e",  "KiB", "(",   ")", ",", "-",
                                         "*",    "~",    "==",  "<", "and", "not", "min", "%", "'"};
    const std::string text = join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(words)), " ");
    try {
        RC_ASSERT(holds(text) != holds("not (" + text + ")"));
    } catch (const Error& error) {
        RC_ASSERT(error.kind() == ErrorKind::usage);
    }
}

} // namespace
} // namespace iosage::testing::expression_test
