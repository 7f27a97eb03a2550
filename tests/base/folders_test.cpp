#include "base/folders.h"

#include <filesystem>

#include "common/checks.h"

namespace iosage::testing::folders_test {
namespace {

std::vector<std::string> names_of(const std::vector<FolderEntry>& entries) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const FolderEntry& entry : entries) {
        names.emplace_back(entry.name());
    }
    return names;
}

TEST(Folders, AListingIsSortedAndMayLeaveOutHiddenEntries) {
    TempFolder top;
    for (const char* name : {"b", ".hidden", "c/inner", "a"}) {
        top.write(name, "");
    }
    EXPECT_THAT(names_of(list_folder(top.path())), ElementsAre(".hidden", "a", "b", "c"));
    EXPECT_THAT(names_of(list_folder(top.path(), {.skips_hidden = true})), ElementsAre("a", "b", "c"));
    EXPECT_THAT(files_in(top.path() + '/'), ElementsAre(top / "a", top / "b"));

    FolderReader reader(top.path());
    EXPECT_EQ(reader.next(3).size(), 3);
    EXPECT_EQ(reader.next(3).size(), 1);
    EXPECT_THAT(reader.next(3), IsEmpty());
}

TEST(Folders, AFailureIsReportedOnlyOnRequest) {
    const TempFolder top;
    EXPECT_THAT(list_folder(top / "absent"), IsEmpty());
    EXPECT_EQ(error_of([&] { list_folder(top / "absent", {.on_error = throw_error}); }).cause(),
              "cannot list the folder: No such file or directory");
}

TEST(Folders, AWalkEntersNeitherLinksNorPrunedFolders) {
    TempFolder top;
    top.write("kept/file", "");
    top.write("pruned/file", "");
    std::filesystem::create_symlink("..", top / "kept/loop");
    std::filesystem::create_symlink("file", top / "kept/same");
    std::vector<FolderEntry> seen;
    walk_folder(top.path(), [&](const FolderEntry& entry) { return seen.emplace_back(entry).name() != "pruned"; });
    EXPECT_THAT(names_of(seen), ElementsAre("kept", "file", "loop", "same", "pruned"));
    EXPECT_THAT(files_in_tree(top.path()), ElementsAre(top / "kept/file", top / "kept/same", top / "pruned/file"));
}

TEST(Folders, ATypeThatTheListingLacksIsLookedUp) {
    TempFolder top;
    std::filesystem::create_symlink(".", top / "link");
    EXPECT_TRUE(FolderEntry{top.write("file", "")}.is_file());
    EXPECT_TRUE(FolderEntry{top.path()}.is_subfolder());
    EXPECT_TRUE(FolderEntry{top / "link"}.is_folder());
    EXPECT_FALSE(FolderEntry{top / "link"}.is_subfolder());
}

} // namespace
} // namespace iosage::testing::folders_test
