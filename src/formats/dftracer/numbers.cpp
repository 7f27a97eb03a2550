#include "formats/dftracer/numbers.h"

#include <cmath>

#include "base/text.h"

namespace iosage::dftracer {
namespace {

std::optional<std::int64_t> read_real(std::string_view text, std::int64_t scale) {
    // An epoch time with a fraction has more digits than a double, so the whole part is read apart.
    const std::size_t point = text.find('.');
    const bool is_split =
        point != std::string_view::npos && is_digit(text.front()) && text.find_first_of("eE") == std::string_view::npos;
    const std::optional<std::int64_t> whole = is_split ? parse_integer(text.substr(0, point)) : 0;
    const std::optional<std::int64_t> scaled_whole = whole ? multiply(*whole, scale) : std::nullopt;
    const std::optional<double> rest = parse_real(text.substr(is_split ? point : 0));
    if (!scaled_whole || !rest) {
        return std::nullopt;
    }
    const double scaled_rest = *rest * static_cast<double>(scale);
    const bool fits = std::abs(scaled_rest + static_cast<double>(*scaled_whole)) < 9e18;
    return fits ? std::optional(*scaled_whole + std::llround(scaled_rest)) : std::nullopt;
}

} // namespace

bool read_unusual_number(std::string_view text, std::int64_t scale, std::int64_t& number) {
    std::optional<std::int64_t> scaled;
    if (const auto integer = parse_integer(text)) {
        scaled = multiply(*integer, scale);
    } else if (const auto wrapped = parse_unsigned(text)) {
        scaled = multiply(static_cast<std::int64_t>(*wrapped), scale);
    } else {
        scaled = read_real(text, scale);
    }
    number = scaled.value_or(0);
    return scaled.has_value();
}

} // namespace iosage::dftracer
