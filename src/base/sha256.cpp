#include "base/sha256.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>

namespace iosage::inline base {
namespace {

using Word = std::uint32_t;
using HashState = std::array<Word, 8>;
constexpr std::size_t hash_block_bytes = 64;
constexpr std::size_t rounds = 64;

/// The standard's constants: the first 32 bits after the point in roots of the first primes.
template <std::size_t count> std::array<Word, count> root_fractions(double degree) {
    std::array<Word, count> words{};
    for (std::size_t found = 0, number = 2; found < count; ++number) {
        std::size_t divisor = 2;
        while (number % divisor != 0) {
            ++divisor;
        }
        if (divisor == number) {
            const double root = std::pow(static_cast<double>(number), 1 / degree);
            words[found++] = static_cast<Word>(std::ldexp(root - std::floor(root), 32));
        }
    }
    return words;
}

void add_block(HashState& state, std::string_view block) {
    using std::rotr;
    static const auto constants = root_fractions<rounds>(3);
    std::array<Word, rounds> schedule{};
    for (std::size_t i = 0; i < hash_block_bytes; ++i) {
        schedule[i / 4] = schedule[i / 4] << 8U | static_cast<unsigned char>(block[i]);
    }
    for (std::size_t i = 16; i < rounds; ++i) {
        const Word far = schedule[i - 15];
        const Word near = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotr(far, 7) ^ rotr(far, 18) ^ far >> 3U) + schedule[i - 7] +
                      (rotr(near, 17) ^ rotr(near, 19) ^ near >> 10U);
    }
    HashState work = state;
    for (std::size_t i = 0; i < rounds; ++i) {
        const auto [a, b, c, d, e, f, g, h] = work;
        const Word first =
            h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + schedule[i];
        const Word second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        work = {first + second, a, b, c, d + first, e, f, g};
    }
    std::ranges::transform(state, work, state.begin(), std::plus());
}

} // namespace

std::string sha256(std::string_view bytes) {
    std::string padded = std::string(bytes) + '\x80';
    padded.append((hash_block_bytes - (padded.size() + 8) % hash_block_bytes) % hash_block_bytes, '\0');
    for (int shift = 56; shift >= 0; shift -= 8) {
        padded += static_cast<char>(std::uint64_t{bytes.size()} * 8 >> shift);
    }
    HashState state = root_fractions<8>(2);
    for (std::size_t at = 0; at < padded.size(); at += hash_block_bytes) {
        add_block(state, std::string_view(padded).substr(at, hash_block_bytes));
    }
    return fmt::format("{:08x}", fmt::join(state, ""));
}

} // namespace iosage::inline base
