#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/dftracer/words.h"

namespace iosage::dftracer {

/// Empty if the product does not fit.
inline std::optional<std::int64_t> multiply(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
}

/// `read_number` for signs, fractions, exponents and the longest integers.
bool read_unusual_number(std::string_view text, std::int64_t scale, std::int64_t& number);

/// A number times `scale`, rounded. An integer from 2^63 up is a negative one that the tracer printed as unsigned.
inline std::optional<std::int64_t> read_number(std::string_view text, std::int64_t scale = 1) {
    constexpr std::size_t digits_that_fit = 18;
    bool is_plain = !text.empty() && text.size() <= digits_that_fit;
    std::uint64_t value = 0;
    std::string_view rest = text;
    for (; rest.size() >= words::size; rest.remove_prefix(words::size)) {
        words::Word digits = words::load(rest.data()) ^ words::repeat('0');
        is_plain &= ((digits | (digits + words::repeat(0x80 - 10))) & words::repeat(0x80)) == 0;
        // Joins neighbours into numbers of two, four and eight digits.
        digits = (digits * 10 + (digits >> 8U)) & 0x00FF00FF00FF00FFU;
        digits = (digits * 100 + (digits >> 16U)) & 0x0000FFFF0000FFFFU;
        value = value * 100'000'000 + ((digits * 10'000 + (digits >> 32U)) & 0xFFFFFFFFU);
    }
    for (const char character : rest) {
        const auto digit = static_cast<unsigned char>(character - '0');
        is_plain &= digit < 10;
        value = value * 10 + digit;
    }
    if (is_plain) {
        return multiply(static_cast<std::int64_t>(value), scale);
    }
    std::int64_t number = 0;
    return !text.empty() && read_unusual_number(text, scale, number) ? std::optional(number) : std::nullopt;
}

} // namespace iosage::dftracer
