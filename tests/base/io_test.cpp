#include <filesystem>
#include <numeric>

#include "base/id_index.h"
#include "base/inflate.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "common/checks.h"
#include "common/log_builder.h"

namespace iosage::testing::io_test {
namespace {

TEST(Inflate, JoinsStreamsThatStandBackToBack) {
    const std::string large(3 * MiB, 'x');
    for (const auto& [method, codec] :
         {std::pair(Compression::zlib, Codec::zlib), std::pair(Compression::bzip2, Codec::bzip2)}) {
        Buffer out;
        inflate_all(compress("one", method) + compress(large, method) + compress("two", method), codec, "test", out);
        EXPECT_TRUE(out.view() == "one" + large + "two");
    }
}

TEST(Inflate, KeepsTheStreamsBeforeADamagedOne) {
    std::string second = compress("second stream", Compression::zlib);
    second.back() ^= 1;
    Buffer out;
    EXPECT_EQ(
        error_of([&] { inflate_all(compress("first", Compression::zlib) + second, Codec::zlib, "test", out); }).kind(),
        ErrorKind::invalid);
    EXPECT_EQ(out.view(), "first");
}

TEST(Inflate, RefusesABombWhetherOneStreamOrMany) {
    const std::string piece = compress(std::string(4 * MiB, '\0'), Compression::zlib);
    std::string many;
    for (int copy = 0; copy < 500; ++copy) {
        many += piece;
    }
    for (const std::string& bomb : {compress(std::string(80 * MiB, '\0'), Compression::zlib), many}) {
        Buffer out;
        EXPECT_EQ(error_of([&] { inflate_all(bomb, Codec::zlib, "test", out); }).kind(), ErrorKind::limit);
        EXPECT_LT(out.size(), 64 * MiB);
    }
}

TEST(InputFile, SpoolsALargeStreamAndReadsAnyRangeOfIt) {
    std::string content(20 * MiB, 'a');
    content.replace(content.size() - 3, 3, "end");
    MemoryStream stream(content);
    const InputFile file = InputFile::spool("pipe", stream);
    Buffer storage;
    EXPECT_EQ(file.size(), content.size());
    EXPECT_LT(file.head().size(), content.size());
    EXPECT_EQ(file.range(content.size() - 4, 4, storage), "aend");
}

TEST(OutputFile, LeavesTheOldFileWholeUnlessCommitted) {
    TempFolder folder;
    const std::string path = folder.write("report", "old");
    {
        OutputFile out(path);
        out.write(std::string(MiB, 'x'));
    }
    EXPECT_EQ(read_file(path), "old");
    EXPECT_THAT(files_below(folder.path(), ""), ElementsAre(path));
}

TEST(OutputFile, WritesThroughASymbolicLink) {
    TempFolder folder;
    const std::string target = folder.write("target", "old");
    std::filesystem::create_symlink(target, folder / "link");
    write_file(folder / "link", "new");
    EXPECT_EQ(read_file(target), "new");
}

TEST(OutputFile, ReportsAFullDisk) {
    EXPECT_THAT(error_of([] { write_file("/dev/full", "x"); }).help(), HasSubstr("free some space"));
}

TEST(RunInOrder, CompletesInOrderAndPassesOnFailures) {
    std::vector<std::size_t> order;
    run_in_order(1000, 2, [&](std::size_t item) { return [&order, item] { order.push_back(item); }; });
    std::vector<std::size_t> expected(1000);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(order, expected);
    const auto failing = [](std::size_t /*item*/) -> Completion { throw usage_error("stop", ""); };
    EXPECT_STREQ(error_of([&] { run_in_order(10, 2, failing); }).what(), "stop");
}

TEST(IdIndex, NumbersKeysInOrderOfAppearanceAcrossGrowth) {
    IdIndex index;
    for (std::uint32_t number = 0; number < 5000; ++number) {
        ASSERT_EQ(index.insert(std::uint64_t{number} << 40U), number);
    }
    EXPECT_EQ(index.insert(std::uint64_t{7} << 40U), 7U);
    EXPECT_EQ(index.find(0), 0U);
    EXPECT_EQ(index.find(1), std::nullopt);
}

} // namespace
} // namespace iosage::testing::io_test
