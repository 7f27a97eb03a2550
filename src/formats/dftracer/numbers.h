#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/words.h"

namespace iosage::dftracer {

/// Empty if the product does not fit.
inline std::optional<std::int64_t> multiply(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
}

/// `read_number` for signs, fractions, exponents and the longest integers.
bool read_unusual_number(std::string_view text, std::int64_t scale, std::int64_t& number);

/// A number times `scale`, rounded. An integer from 2^63 up is a negative one that the tracer printed as unsigned.
[[gnu::always_inline]] inline std::optional<std::int64_t> read_number(std::string_view text, std::int64_t scale = 1) {
    constexpr std::size_t digits_that_fit = 18;
    bool is_plain = !text.empty() && text.size() <= digits_that_fit;
    std::uint64_t value = 0;
    std::string_view rest = text;
    for (; rest.size() >= words::size; rest.remove_prefix(words::size)) {
        is_plain &= words::are_digits(words::load(rest.data()));
        value = value * 100'000'000 + words::number_in(words::load(rest.data()));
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
