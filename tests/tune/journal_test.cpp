#include "tune/journal.h"

#include "base/calendar.h"
#include "base/input_file.h"
#include "base/paths.h"
#include "common/checks.h"

namespace iosage::testing::journal_test {
namespace {

using namespace tune;

class JournalFile : public ::testing::Test {
protected:
    Journal open(const std::string& text) { return Journal({folder.write("journal", text), "sample"}); }

    TempFolder folder;
    const std::string stored = read_file(source_path("tests/stored/journal-1.jsonl"));
};

TEST_F(JournalFile, VersionOneOpens) {
    for (const std::string& text : {stored, "\xEF\xBB\xBF" + replace_all(stored, "\n", "\r\n\r\n")}) {
        const Journal journal = open(text);
        EXPECT_EQ(journal.seed(), 42);
        const Measurements measured = journal.find("validate");
        ASSERT_EQ(measured.pairs.size(), 2);
        EXPECT_EQ(measured.pairs[1].first, Side::candidate);
        EXPECT_EQ(measured.pairs[1].ratio(), 2.5);
        EXPECT_EQ(measured.candidate_bytes.value_or(BytesMoved()).written, 4096);
        EXPECT_EQ(journal.find("trial-1").fault, "the candidate ended with exit status 1");
    }
}

TEST_F(JournalFile, CutAnywhereItKeepsItsWholeLinesAndGoesOn) {
    for (std::size_t length = stored.find('\n'); length <= stored.size(); length += 7) {
        const std::string cut = stored.substr(0, length);
        std::size_t count = 0;
        {
            Journal journal = open(cut);
            Measurements measured = journal.find("validate");
            count = measured.pairs.size();
            measured.pairs.push_back({Side::baseline, 9, 1});
            journal.record("validate", measured);
        }
        EXPECT_GE(count + 2, std::min<std::size_t>(std::count(cut.begin(), cut.end(), '\n'), 4));
        EXPECT_EQ(Journal({folder / "journal", "sample"}).find("validate").pairs.size(), count + 1);
    }
}

TEST_F(JournalFile, OtherFilesAreRefusedAndLeftAlone) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"notes\n", "not a journal"},
        {replace_all(stored, "\"format_version\": 1", "\"format_version\": 2"), "version 2"},
        {replace_all(stored, "sample", "other"), "other commands"},
        {replace_all(stored, "\"pairs\": []", "\"pairs\": ["), "damaged"},
    };
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT(error_of([&, &content = text] { open(content); }).cause(), HasSubstr(cause));
        EXPECT_EQ(read_file(folder / "journal"), text);
    }
    const Journal held = open(stored);
    EXPECT_THAT(error_of([&] { Journal({folder / "journal", "sample"}); }).cause(), HasSubstr("another iosage"));
}

TEST(Duration, AsPeopleAndSlurmWriteIt) {
    for (const char* text : {"5400", "90m", "90 min", "1.5H", "90:00", "1:30:00", "0-01:30:00"}) {
        EXPECT_EQ(parse_duration(text), 5400) << text;
    }
    for (const char* text : {"", "h", "-5", "1:x", "1-2:00", "1:1:1:1", "5 years", "INVALID"}) {
        EXPECT_EQ(parse_duration(text), std::nullopt) << text;
    }
}

TEST(MovePaths, OnlyWholePathsMove) {
    EXPECT_EQ(move_paths("cd /a/b; X=/a/b/c \"/a/b\" -I/a/b ${D:-/a/b}", "/a/b", "/z"),
              "cd /z; X=/z/c \"/z\" -I/z ${D:-/z}");
    const std::string others = "/a/b2 /a/b.old /x/a/b $HOME/a/b ${HOME}/a/b ./a/b";
    EXPECT_EQ(move_paths(others, "/a/b", "/z"), others);
}

} // namespace
} // namespace iosage::testing::journal_test
