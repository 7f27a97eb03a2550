#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace iosage::inline base {

/// Differs between runs, so that no file can be crafted whose keys collide. They would make a map grow without end.
extern const std::uint64_t hash_salt;

/// Adds a word to a hash that started as `hash_salt`. Both halves of the product count, as a map uses the low bits.
inline std::uint64_t hash_word(std::uint64_t hash, std::uint64_t word) {
    const __uint128_t product = __uint128_t{hash ^ word} * 0x9E3779B97F4A7C15U;
    return static_cast<std::uint64_t>(product ^ product >> 64U);
}

template <class Word> std::uint64_t load_word(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

/// The last eight bytes or fewer as one number, which texts of one length share only if those bytes are equal.
[[gnu::always_inline]] inline std::uint64_t last_word(std::string_view text) {
    if (text.size() >= 8) {
        return load_word<std::uint64_t>(&text[text.size() - 8]);
    }
    if (text.size() >= 4) {
        return load_word<std::uint32_t>(text.data()) << 32U | load_word<std::uint32_t>(&text[text.size() - 4]);
    }
    const auto at = [&](std::size_t index) { return load_word<std::uint8_t>(&text[index]); };
    return text.empty() ? 0 : at(0) << 16U | at(text.size() / 2) << 8U | at(text.size() - 1);
}

inline std::uint64_t hash_bytes(std::uint64_t hash, std::string_view text) {
    hash = hash_word(hash, text.size());
    for (std::size_t at = 0; at + 8 < text.size(); at += 8) {
        hash = hash_word(hash, load_word<std::uint64_t>(&text[at]));
    }
    return hash_word(hash, last_word(text));
}

/// The map of hot paths: one allocation, where std::unordered_map takes one per key. Its order follows the salt, so
/// it must never reach an output. Growing fourfold fills it a quarter to a third faster than doubling.
template <class Key, class Value, class Hash, class Equal = std::equal_to<>>
using HashMap = tsl::robin_map<Key, Value, Hash, Equal, std::allocator<std::pair<Key, Value>>, false,
                               tsl::rh::power_of_two_growth_policy<4>>;

} // namespace iosage::inline base
