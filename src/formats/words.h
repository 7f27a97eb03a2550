#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

/// Eight characters at a time in an integer, the first in its lowest byte.
namespace iosage::words {

using Word = std::uint64_t;
inline constexpr std::size_t size = sizeof(Word);

inline Word load(const char* text) {
    Word word = 0;
    std::memcpy(&word, text, size);
    return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

constexpr Word repeat(unsigned char character) {
    return Word{0x0101010101010101} * character;
}

/// These set the top bit of the first such character. Marks after the first may be false.
constexpr Word mark_below(Word word, unsigned char limit) {
    return (word - repeat(limit)) & ~word & repeat(0x80);
}
constexpr Word mark_equal(Word word, unsigned char character) {
    return mark_below(word ^ repeat(character), 1);
}

constexpr std::size_t first_mark(Word marks) {
    return static_cast<unsigned>(std::countr_zero(marks)) / 8;
}

/// The first `count` characters, of fewer than eight.
constexpr Word prefix(Word word, std::size_t count) {
    return word & ((Word{1} << (8 * count)) - 1);
}

constexpr bool are_digits(Word word) {
    word ^= repeat('0');
    return ((word | (word + repeat(0x80 - 10))) & repeat(0x80)) == 0;
}

/// Joins neighbouring digits into numbers of two, four and eight.
constexpr std::uint64_t number_in(Word word) {
    word ^= repeat('0');
    word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
    return (word * 10'000 + (word >> 32U)) & 0xFFFFFFFFU;
}

} // namespace iosage::words
