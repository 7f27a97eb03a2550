#include "support/jobfiles/diff.h"

#include "base/input_file.h"
#include "base/text.h"
#include "common/files.h"
#include "common/program.h"
#include "common/property.h"
#include "support/jobfiles/editing.h"

namespace iosage::jobfiles {
namespace {

using Edits = std::vector<TextEdit>;

/// The file after `patch -p1`, or what patch said if the hunks did not fit exactly.
std::string patched(const std::string& path, const std::string& text, const std::string& diff) {
    testing::TempFolder folder;
    folder.write(path, text);
    const testing::Outcome outcome =
        testing::run_command({"patch", "-p1", "--batch", "--fuzz=0"}, {.input = diff, .folder = folder.path()});
    const bool is_exact = outcome.status == 0 && outcome.out.find("Hunk") == std::string::npos;
    return is_exact ? read_file(folder / path) : outcome.out + outcome.err;
}

TEST(TextEdits, ApplyInAnyOrderAndInsertionsInTheirs) {
    EXPECT_EQ(apply_edits("abcd", Edits{{3, 4, "D"}, {1, 2, ""}, {1, 1, "x"}, {1, 1, "y"}}), "axycD");
}

TEST(Diff, QuotesNoNeighbourWithASecret) {
    for (std::size_t secret = 0; secret < 6; ++secret) {
        for (std::size_t changed = 0; changed <= 6; ++changed) {
            std::vector<std::string> lines{"a\n", "b\n", "c\n", "d\n", "e\n", "f\n"};
            lines[secret] = "export HF_TOKEN=hunter2Xq9Z\n";
            const std::size_t at = join(std::span(lines).first(changed), "").size();
            const std::string text = join(lines, "");
            const Edits edits{{at, at, "export NEW=1\n"}};
            const std::string diff = unified_diff("job.sh", text, edits);
            EXPECT_EQ(diff.find("hunter2"), std::string::npos) << diff;
            EXPECT_EQ(patched("job.sh", text, diff), apply_edits(text, edits)) << diff;
        }
    }
}

TEST(TextEdits, ThatOverlapOrLieOutsideAreRejected) {
    EXPECT_THROW(apply_edits("abcd", Edits{{0, 2, ""}, {1, 1, "x"}}), std::invalid_argument);
    EXPECT_THROW(apply_edits("abcd", Edits{{4, 5, ""}}), std::invalid_argument);
    EXPECT_THROW(apply_edits("abcd", Edits{{2, 1, ""}}), std::invalid_argument);
}

TEST(TextEdits, ThatOnlyTouchDoNotOverlap) {
    EXPECT_FALSE(overlap({0, 2, ""}, {2, 3, ""}));
    EXPECT_FALSE(overlap({2, 2, "a"}, {2, 2, "b"}));
    EXPECT_TRUE(overlap({0, 2, ""}, {1, 1, "a"}));
}

TEST(TextLines, AreCountedFromOneAndEndAsTheFirstDoes) {
    EXPECT_EQ(line_at("a\nb", 1), 1U);
    EXPECT_EQ(line_at("a\nb", 2), 2U);
    EXPECT_EQ(line_ending("a\r\nb\n"), "\r\n");
    EXPECT_EQ(line_ending("a"), "\n");
}

TEST(ChangedLines, JoinNeighboursAndLeaveOutEndings) {
    EXPECT_EQ(changed_lines("a\r\nb\r\nc\r\nd", Edits{{0, 1, "A"}, {3, 4, "B"}, {10, 10, "\r\ne"}}),
              (std::vector<LineChange>{{1, {"a", "b"}, {"A", "B"}}, {5, {}, {"e"}}}));
    EXPECT_TRUE(changed_lines("a\n", Edits{{0, 1, "a"}}).empty());
}

TEST(UnifiedDiff, HasThreeLinesOfContextAndMarksAMissingNewline) {
    EXPECT_EQ(unified_diff("./run/a", "1\n2\n3\n4\n5\n6\n7\n8\n9", Edits{{0, 0, "0\n"}, {16, 17, "x"}}),
              "--- a/run/a\n+++ b/run/a\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n@@ -6,4 +7,4 @@\n 6\n 7\n 8\n"
              "-9\n\\ No newline at end of file\n+x\n\\ No newline at end of file\n");
    EXPECT_EQ(unified_diff("a", "x\n", Edits{{0, 1, "x"}}), "");
}

std::string generated_text(int most_pieces) {
    std::string text;
    for (int count = *rc::gen::resize(100, rc::gen::inRange(0, most_pieces)); count > 0; --count) {
        text += *rc::gen::element<std::string>("a\n", "b\r\n", "\n", "c", "\t ", "-- d\n", "@@\n", "\\", "\xEF\xBB\xBF",
                                               "\r");
    }
    return text;
}

PROPERTY(UnifiedDiff, MakesPatchDoWhatApplyEditsDoes) {
    const auto path = *rc::gen::element<std::string>("job.sh", "my run/job 1.sh", "é\"\\.in", "a\tb");
    const std::string text = generated_text(60);
    Edits edits;
    for (std::size_t at = 0; edits.size() < 5;) {
        const std::size_t begin = std::min(text.size(), at + *rc::gen::element<std::size_t>(0, 1, 2, 7, 25, 40));
        at = std::min(text.size(), begin + *rc::gen::element<std::size_t>(0, 0, 1, 2, 9));
        edits.push_back({begin, at, generated_text(3)});
    }
    const std::string diff = unified_diff(path, text, edits);
    RC_LOG() << diff;
    RC_ASSERT((diff.empty() ? text : patched(path, text, diff)) == apply_edits(text, edits));
}

PROPERTY(Diff, EditsBetweenTwoTextsTurnOneIntoTheOther) {
    const auto any_text = [] { return *rc::gen::container<std::string>(rc::gen::element('a', 'b', '\n', '\n', '\r')); };
    const std::string before = any_text();
    const std::string after = any_text();
    RC_ASSERT(jobfiles::apply_edits(before, jobfiles::edits_between(before, after)) == after);
}

TEST(Diff, EditsBetweenSpareTheLinesThatStay) {
    const std::vector<jobfiles::TextEdit> expected{{0, 2, "x\n"}, {6, 6, "y\n"}};
    EXPECT_EQ(jobfiles::edits_between("a\nb\nc\nd", "x\nb\nc\ny\nd"), expected);
}

} // namespace
} // namespace iosage::jobfiles
