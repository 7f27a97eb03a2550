#include <gmock/gmock.h>

#include <set>

#include "base/numbering.h"
#include "base/text_map.h"

namespace iosage::testing::hash_map_test {
namespace {

/// Each differs from others only in its length or in one byte, at every place within and between words.
std::vector<std::string> similar_texts() {
    std::vector<std::string> texts;
    for (std::size_t length = 0; length < 40; ++length) {
        texts.emplace_back(length, '\0');
        for (std::size_t at = 0; at < length; ++at) {
            texts.emplace_back(length, '\0')[at] = '\xE9';
        }
    }
    return texts;
}

TEST(Numbering, TellsSimilarNamesApartAndKeepsTheirOrder) {
    const std::vector<std::string> texts = similar_texts();
    Numbering numbering;
    for (std::uint32_t number = 0; number < texts.size(); ++number) {
        ASSERT_EQ(numbering.find(texts[number]), std::nullopt);
        ASSERT_EQ(numbering.number_of(texts[number]), number);
        ASSERT_EQ(numbering.number_of(texts[number / 2]), number / 2);
        ASSERT_EQ(numbering.find(texts[number / 3]), number / 3);
    }
    EXPECT_EQ(numbering.names(), texts);
}

TEST(TextMap, MakesEachValueOnceAndOwnsItsKeys) {
    TextMap<std::size_t> map;
    std::size_t made = 0;
    for (int round = 0; round < 2; ++round) {
        std::size_t number = 0;
        for (const std::string& text : similar_texts()) {
            ASSERT_EQ(map.entry({text}, [&] { return made++; }), number++);
        }
    }
}

TEST(TextMap, ThePartsOfAKeyDoNotRunTogether) {
    TextMap<int, 2> map;
    map.add({"ab", "c"}, 1);
    EXPECT_EQ(map.find({"a", "bc"}), nullptr);
    EXPECT_THAT(map.find({"ab", "c"}), ::testing::Pointee(1));
}

TEST(HashWord, KeysThatDifferOnlyInTheirHighBitsSpreadOverTheLowOnes) {
    std::set<std::uint64_t> buckets;
    for (std::uint64_t key = 0; key < 1024; ++key) {
        buckets.insert(hash_word(hash_word(1, key << 54U), 0) % 1024);
    }
    // Chance fills 63% of them.
    EXPECT_GT(buckets.size(), 600U);
}

} // namespace
} // namespace iosage::testing::hash_map_test
