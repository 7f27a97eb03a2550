#include "helpers/content/zarr_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "base/units.h"
#include "helpers/content/digest.h"

namespace iosage::content {
namespace {

static_assert(std::endian::native == std::endian::little, "fill values and shard indexes are taken as little-endian");

ZarrType numpy_type(std::string name) {
    if (is_among(name, "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16") || name.starts_with('S') ||
        name.starts_with('U')) {
        const std::uint64_t count = parse_unsigned(name.substr(1)).value_or(0);
        if (count > 0 && count <= MiB) {
            return {name, name[0], name[0] == 'U' ? count * 4 : count};
        }
    }
    if (name.starts_with("M8[") || name.starts_with("m8[")) {
        return {is_digit(name[3]) ? name : name.insert(3, "1"), name[0], 8};
    }
    refuse("the zarr data type " + name + " is not supported");
}

[[noreturn]] void refuse_fill(const Json& fill) {
    refuse("the zarr fill value " + fill.source().substr(0, 60) + " is not supported");
}

std::string low_bytes(std::uint64_t bits, std::size_t size) {
    return std::string(bytes_of(bits).substr(0, size));
}

template <class Number, class... Base> Number parse_fill(std::string_view text, const Json& fill, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    if (error != std::errc() || end != text.data() + text.size()) {
        refuse_fill(fill);
    }
    return number;
}

/// C++20 has no 16-bit float, so this looks for the one that equals `value`.
std::uint64_t half_bits(double value, const Json& fill) {
    constexpr int infinity = 0x7C00;
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value)) {
        return static_cast<std::uint64_t>(std::isnan(value) ? 0x7E00 : sign + infinity);
    }
    for (int bits = 0; bits < infinity; ++bits) {
        const int exponent = std::max(bits / 1024, 1);
        if (std::ldexp(bits - (exponent - 1) * 1024, exponent - 25) == std::abs(value)) {
            return static_cast<std::uint64_t>(sign) + static_cast<std::uint64_t>(bits);
        }
    }
    refuse_fill(fill);
}

std::string float_fill(const Json& fill, std::size_t size) {
    const std::string text = fill.is_text() ? fill.text() : fill.source();
    if (text.starts_with("0x")) {
        return low_bytes(parse_fill<std::uint64_t>(text.substr(2), fill, 16), size);
    }
    // This also reads NaN and Infinity.
    const auto value = parse_fill<double>(text, fill);
    if (size == 2) {
        return low_bytes(half_bits(value, fill), size);
    }
    return std::string(size == 4 ? bytes_of(static_cast<float>(value)) : bytes_of(value));
}

std::string integer_fill(const Json& fill, std::size_t size) {
    if (fill.source() == "\"NaT\"") {
        return std::string(bytes_of(std::numeric_limits<std::int64_t>::min()));
    }
    if (fill.source().starts_with('-')) {
        return low_bytes(static_cast<std::uint64_t>(parse_fill<std::int64_t>(fill.source(), fill)), size);
    }
    return low_bytes(parse_fill<std::uint64_t>(fill.source(), fill), size);
}

std::string utf32_fill(const Json& fill, std::size_t size) {
    std::string bytes;
    for (const char c : fill.text()) {
        if (static_cast<unsigned char>(c) > 127) {
            refuse_fill(fill);
        }
        bytes += low_bytes(static_cast<unsigned char>(c), 4);
    }
    bytes.resize(size);
    return bytes;
}

} // namespace

std::size_t ZarrType::word_size() const {
    switch (kind) {
    case 'S':
    case 'O':
        return 1;
    case 'U':
        return 4;
    case 'c':
        return size / 2;
    default:
        return size;
    }
}

ZarrType zarr2_type(const Json& metadata) {
    const std::string name = metadata["dtype"].text();
    const std::vector<Json> filters = metadata["filters"].items();
    const std::string filter = filters.empty() ? "" : filters.front()["id"].text();
    if (name == "|O" && filters.size() == 1 && is_among(filter, "vlen-utf8 vlen-bytes")) {
        return {filter};
    }
    if (!filters.empty()) {
        refuse("the zarr filter " + filters.back()["id"].text() + " is not supported");
    }
    if (name.find_first_of("<>|") != 0) {
        refuse("the zarr data type " + name + " has no byte order");
    }
    ZarrType type = numpy_type(name.substr(1));
    // Unlike in version 3, the byte order is part of the type.
    type.name.insert(0, name[0] == '>' ? ">" : "");
    return type;
}

ZarrType zarr3_type(const Json& metadata) {
    const Json type = metadata["data_type"];
    const std::string name = (type.is_text() ? type : type["name"]).text();
    const Json options = type.is_text() ? Json() : type["configuration"];
    if (is_among(name, "string bytes variable_length_bytes")) {
        return {name == "string" ? "vlen-utf8" : "vlen-bytes"};
    }
    if (name == "bool") {
        return numpy_type("b1");
    }
    if (is_among(name, "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 "
                       "complex128")) {
        const std::uint64_t bits = parse_unsigned(name.substr(name.find_first_of("1368"))).value_or(0);
        return numpy_type(fmt::format("{}{}", name[0], bits / 8));
    }
    if (name == "fixed_length_utf32") {
        return numpy_type(fmt::format("U{}", options["length_bytes"].count() / 4));
    }
    if (name == "null_terminated_bytes") {
        return numpy_type(fmt::format("S{}", options["length_bytes"].count()));
    }
    if (is_among(name, "numpy.datetime64 numpy.timedelta64")) {
        return numpy_type(fmt::format("{}8[{}{}]", name == "numpy.datetime64" ? 'M' : 'm',
                                      options["scale_factor"].count(), options["unit"].text()));
    }
    refuse("the zarr data type " + name + " is not supported");
}

std::optional<std::string> fill_bytes(const ZarrType& type, const Json& fill) {
    // Version 2 allows null, for which zarr-python reads zeros.
    if (fill.is_null() || fill.source() == "\"\"") {
        return std::string(type.size, '\0');
    }
    switch (type.kind) {
    case 'O':
        return type.name == "vlen-utf8" && fill.is_text() ? std::optional(fill.text()) : std::nullopt;
    case 'b':
        if (is_among(fill.source(), "true false")) {
            return low_bytes(fill.source() == "true" ? 1 : 0, 1);
        }
        break;
    case 'f':
        return float_fill(fill, type.size);
    case 'c':
        if (const std::vector<Json> parts = fill.items(); parts.size() == 2) {
            return float_fill(parts[0], type.size / 2) + float_fill(parts[1], type.size / 2);
        }
        break;
    case 'U':
        return utf32_fill(fill, type.size);
    case 'S':
        break;
    default:
        return integer_fill(fill, type.size);
    }
    refuse_fill(fill);
}

} // namespace iosage::content
