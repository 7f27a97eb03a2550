#include "fleet/accounting.h"

#include "common/checks.h"

namespace iosage::testing::accounting_test {
namespace {

TEST(Sacct, ABarOrAQuoteInAJobsNameStaysInThatName) {
    for (const std::string text : {"JobIDRaw|JobName|Account|NNodes|ElapsedRaw\n7|a|b|ocean|4|550\n8|\"x|chem|2|9\n",
                                   "JobName|JobIDRaw|Account|NNodes|Elapsed|\na|||7|ocean|4|9:10|\nx|8|chem|2||\n"}) {
        const fleet::Accounting accounting = fleet::read_sacct(text, "sacct");
        ASSERT_EQ(accounting.jobs.size(), 2) << text;
        EXPECT_EQ(accounting.jobs.at(7).nodes, 4);
        EXPECT_EQ(accounting.jobs.at(7).elapsed_seconds, 550);
        EXPECT_THAT(accounting.projects, ElementsAre("ocean", "chem"));
        EXPECT_THAT(accounting.notes, ElementsAre(HasSubstr("line 2")));
    }
}

TEST(Sacct, ARowIsLeftOutIfTheBarCouldBeInEitherOfTwoCells) {
    const fleet::Accounting accounting =
        fleet::read_sacct("JobIDRaw|JobName|NNodes|Comment\n7|a|1|2|b\n8|x|2|\n", "sacct");
    EXPECT_THAT(accounting.jobs, ElementsAre(::testing::Key(8)));
    EXPECT_THAT(accounting.notes, ElementsAre(AllOf(HasSubstr("line 2"), HasSubstr("left out"))));
}

TEST(Sacct, IdsThatBecameDecimalsAreJobsUnlessTheyAreSteps) {
    const fleet::Accounting saved = fleet::read_sacct(
        "JobIDRaw,Account,NNodes,ElapsedRaw\n7.0,ocean,4.0,550.0\n7.0,ocean,1.0,9.0\n7.1,ocean,1.0,9.0\n", "sacct");
    ASSERT_EQ(saved.jobs.size(), 1);
    EXPECT_EQ(saved.jobs.at(7).nodes, 4);
    EXPECT_EQ(saved.jobs.at(7).elapsed_seconds, 550);
    EXPECT_THAT(fleet::read_sacct("JobID|NNodes\n6.0|1\n7|4\n7.0|1\n", "sacct").jobs, ElementsAre(::testing::Key(7)));
}

} // namespace
} // namespace iosage::testing::accounting_test
