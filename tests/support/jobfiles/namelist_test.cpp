#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

JobFile namelist(std::string text) {
    return {"namelist.input", std::move(text), Syntax::namelist};
}

TEST(Namelist, ReadsGroupsListsTextAndSubscripts) {
    EXPECT_EQ(listing(namelist("Free text\n&a x = 1, 2, ! y = 3\n s = 'it''s / !' t%u(2) = .T. /\n$b z=3*4 $end\n")),
              (Texts{"a/x=1, 2", "a/s=it's / !", "a/t%u(2)=.T.", "b/z=3*4"}));
    EXPECT_EQ(listing(namelist("&a x=1&end\n&b y=2/\n")), (Texts{"a/x=1", "b/y=2"}));
}

TEST(Namelist, ASettingKnowsItsLineAndBytes) {
    const std::vector<Setting> found = find_settings(namelist("&A\n S = 'x',\n/\n"), {"a", "s"});
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].key, (KeyPath{"A", "S"}));
    EXPECT_EQ(found[0].line, 2U);
    EXPECT_EQ(found[0].begin, 8U);
    EXPECT_EQ(found[0].end, 11U);
}

TEST(Namelist, AChangeKeepsCaseCommentsTabsAndLineEndings) {
    EXPECT_EQ(with(namelist("\xEF\xBB\xBF&TIME\r\n\tIO_FORM\t=  2 , ! netCDF\r\n/"), "time/io_form", "11"),
              "\xEF\xBB\xBF&TIME\r\n\tIO_FORM\t=  11 , ! netCDF\r\n/");
}

TEST(Namelist, OneValueGoesToEveryDomain) {
    EXPECT_EQ(with(namelist("&t n = 60,  10, 2*5, /"), "t/n", "30"), "&t n = 30,  30, 2*30, /");
    EXPECT_EQ(with(namelist("&t n(1) = 1, n(2) = 2 /"), "t/n", "3"), "&t n(1) = 3, n(2) = 3 /");
}

TEST(Namelist, AListKeepsTheColumnsAndCommentsOfItsDomains) {
    const JobFile file = namelist("&t\n n = 60,   10, ! nests\n     5,\n/\n");
    EXPECT_EQ(with(file, "t/n", "1,2,3"), "&t\n n = 1,   2, ! nests\n     3,\n/\n");
    EXPECT_EQ(with(file, "t/n", "60,10,5.0"), file.text);
}

TEST(Namelist, AListOfAnotherLengthReplacesTheOldOne) {
    EXPECT_EQ(with(namelist("&t n = 60, /"), "t/n", "1, 2"), "&t n = 1, 2, /");
    EXPECT_EQ(with(namelist("&t n = 2*1, 2 /"), "t/n", "1, 2"), "&t n = 1, 2 /");
    EXPECT_EQ(with(namelist("&t n = 1,,2 /"), "t/n", "1, 2"), "&t n = 1, 2 /");
}

TEST(Namelist, AListIsNotWrittenWhereItWouldBeShifted) {
    EXPECT_EQ(with(namelist("&t n(2) = 10 /"), "t/n", "1, 2"), refused);
    EXPECT_EQ(with(namelist("&t n = , 10 /"), "t/n", "1, 2"), refused);
}

TEST(Namelist, TextIsQuotedAndLogicalsAreNot) {
    EXPECT_EQ(with(namelist("&t s = \"a\" /"), "t/s", "x/y\"z"), "&t s = \"x/y\"\"z\" /");
    EXPECT_EQ(with(namelist("&t s = 'a' /"), "t/s", "12"), "&t s = '12' /");
    EXPECT_EQ(with(namelist("&t l = F /"), "t/l", "yes"), "&t l = .true. /");
    EXPECT_EQ(with(namelist("&t l = .TRUE. /"), "t/l", "true"), "&t l = .TRUE. /");
    EXPECT_EQ(with(namelist("&t s = 'a' /"), "t/s", "two\nlines"), refused);
}

TEST(Namelist, ANewKeyLinesUpWithTheOthers) {
    EXPECT_EQ(with(namelist("&t\r\n run_hours    = 3, ! short\r\n/\r\n"), "t/nocolons", ".true."),
              "&t\r\n run_hours    = 3, ! short\r\n nocolons     = .true.,\r\n/\r\n");
    EXPECT_EQ(with(namelist("&t a=1/\n"), "t/b", "x"), "&t a=1 b='x' /\n");
    EXPECT_EQ(with(namelist("&t\n/\n"), "t/b", "2"), "&t\n b = 2,\n/\n");
}

TEST(Namelist, ANewGroupGoesAtTheEnd) {
    EXPECT_EQ(with(namelist(" &t\n a = 1,\n /"), "quilt/n", "2"), " &t\n a = 1,\n /\n\n &quilt\n n = 2,\n /");
}

TEST(Namelist, AKeyIsNotAddedToGroupsAtAGuess) {
    EXPECT_EQ(with(namelist("&a x = 1 /\n&b y = 2 /\n"), "*/z", "3"), refused);
    EXPECT_EQ(with(namelist("&a x = 1 /\n&b y = 2 /\n"), "*/y", "3"), "&a x = 1 /\n&b y = 3 /\n");
}

TEST(Namelist, RemovalTakesTheCommaAndAnEmptiedLine) {
    const JobFile file = namelist("&t\n a = 1, b = 2,\n c = 3,\n     4,\n/\n");
    EXPECT_EQ(without(file, "t/a"), "&t\n b = 2,\n c = 3,\n     4,\n/\n");
    EXPECT_EQ(without(file, "t/b"), "&t\n a = 1,\n c = 3,\n     4,\n/\n");
    EXPECT_EQ(without(file, "t/c"), "&t\n a = 1, b = 2,\n/\n");
    EXPECT_EQ(without(file, "t/d"), file.text);
}

TEST(Namelist, FaultsAreFoundOnTheirLines) {
    EXPECT_EQ(fault_line(namelist("\n&t\n a = 1\n&u\n/\n")), 2U);
    EXPECT_EQ(fault_line(namelist("&t\n a = 1\n b 2\n/\n")), 3U);
    EXPECT_EQ(fault_line(namelist("&t\n a = 'x\n/\n")), 2U);
    EXPECT_EQ(fault_line(namelist("&t\n a = /scratch/x\n/\n")), 2U);
    EXPECT_EQ(with(namelist("&t\n a = 1\n"), "t/a", "2"), refused);
}

} // namespace
} // namespace iosage::jobfiles
