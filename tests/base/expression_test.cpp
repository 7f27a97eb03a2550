#include "base/expression.h"

#include <cmath>

#include "common/checks.h"
#include "common/property.h"

namespace iosage::testing::expression_test {
namespace {

using Type = Expression::Type;

constexpr std::array<Expression::Variable, 6> variables{{{"size"},
                                                         {"file", Type::text},
                                                         {"unknown"},
                                                         {"mpi", Type::text},
                                                         {"time", Type::seconds},
                                                         {"size_kb", Type::fixed_unit}}};

bool holds(const std::string& text) {
    const std::array<Expression::Value, 6> values{{{2048}, {0, "/a/b.h5"}, {NAN}, {0, "open-mpi"}, {90}, {2}}};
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

TEST(Expression, TakesShortSizesRangesAndMultiples) {
    for (const char* text : {"size = 2k", "size < 1M and size > +1E3", "1t = 1024gb", "size in 2k to 1m",
                             "time in 1 min to 90", "size multiple of 512", "size divides 1m", "size_kb = 2"}) {
        EXPECT_TRUE(holds(text)) << text;
    }
    for (const char* text : {"size in 1 to 2047", "size multiple of 0", "size multiple of 3", "size divides 1k",
                             "unknown in -1 to 1", "unknown multiple of 1", "unknown divides 0"}) {
        EXPECT_FALSE(holds(text)) << text;
    }
}

TEST(Expression, AWordBesideANameIsTextUnlessItIsAnotherName) {
    for (const char* text :
         {"mpi = open-mpi", "file == /a/b.h5", "(mpi=open-mpi)and(size>1)", "mpi==open-mpi&&size>1", "file != $(pwd)",
          "file != FILE", "file == file", "mpi != file-server", "mpi != 3", "max(mpi != file,0)"}) {
        EXPECT_TRUE(holds(text)) << text;
    }
    const std::array<Expression::Value, 6> same{{{}, {0, "x"}, {}, {0, "x"}}};
    EXPECT_TRUE(Expression("mpi = file", variables).holds(same));
}

TEST(Expression, TellsItsVariablesAndItsStrictLimits) {
    const Expression condition("time > 100 and 10 > size or unknown >= 5", variables);
    EXPECT_THAT(condition.variables(), ElementsAre(4, 0, 2));
    EXPECT_TRUE(condition.is_near_limit(4, 102, 0.03) && condition.is_near_limit(0, 9.9, 0.03));
    EXPECT_FALSE(condition.is_near_limit(4, 104, 0.03) || condition.is_near_limit(2, 5, 0.03));
}

TEST(Expression, AFaultIsNamedWithItsPlace) {
    for (const auto& [text, cause] :
         std::vector<std::pair<std::string, std::string>>{{"sise > 1", "an unknown name stands before \"sise"},
                                                          {"size > 4 kg", "not a unit"},
                                                          {"time > 5m", "the unit m does not fit time"},
                                                          {"size_kb < 64k", "the unit k does not fit size_kb"},
                                                          {"size in 1", "\"to\" is missing"},
                                                          {"mpi =~ 'x'", "a value is missing"},
                                                          {"size >", "a value is missing at the end"},
                                                          {"(size > 1", "\")\" is missing"},
                                                          {"file == size", "compared with a number"},
                                                          {"file", "text stands"},
                                                          {"file ~ '*", "not closed"},
                                                          {"size 1", "an operator is missing"},
                                                          {std::string(5000, '('), "longer than"}}) {
        const std::string& condition = text;
        EXPECT_THAT(error_of([&] { holds(condition); }).cause(), HasSubstr(cause));
    }
}

PROPERTY(Expression, AnyWordsGiveAnAnswerOrAUsageError) {
    const std::vector<std::string> words{"size", "file", "'x'", "1",   "1e",  "KiB", "(", ")", ",",  "-",  "*",
                                         "~",    "==",   "<",   "and", "not", "min", "%", "'", "in", "to", "divides"};
    const std::string text = join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(words)), " ");
    try {
        RC_ASSERT(holds(text) != holds("not (" + text + ")"));
    } catch (const Error& error) {
        RC_ASSERT(error.kind() == ErrorKind::usage);
    }
}

} // namespace
} // namespace iosage::testing::expression_test
