#include "base/escapes.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/unicode.h"

namespace iosage::inline base {
namespace {

constexpr std::uint32_t no_character = 0xFFFD;

std::uint32_t take_hexadecimal(std::string_view& text, std::size_t length) {
    std::uint32_t code = 0;
    if (text.size() < length ||
        std::from_chars(text.data(), text.data() + length, code, 16).ptr != text.data() + length) {
        return no_character;
    }
    text.remove_prefix(length);
    return code;
}

char32_t take_code_point(std::string_view& text, std::size_t length) {
    const std::uint32_t code = take_hexadecimal(text, length);
    if (code >= 0xD800 && code < 0xDC00 && text.starts_with("\\u")) {
        std::string_view rest = text.substr(2);
        if (const std::uint32_t low = take_hexadecimal(rest, 4); low >= 0xDC00 && low < 0xE000) {
            text = rest;
            return 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
        }
    }
    return code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? no_character : code;
}

} // namespace

std::string decode_escapes(std::string_view text) {
    constexpr std::string_view letters = "bfnrt";
    constexpr std::string_view controls = "\b\f\n\r\t";
    std::string decoded;
    for (std::size_t at = text.find('\\'); at != std::string_view::npos && at + 1 < text.size(); at = text.find('\\')) {
        const char code = text[at + 1];
        decoded += text.substr(0, at);
        text.remove_prefix(at + 2);
        if (const std::size_t width = std::string_view("xuU").find(code); width != std::string_view::npos) {
            append_utf8(decoded, take_code_point(text, std::size_t{2} << width));
        } else if (code == '\n' || code == '\r') {
            text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        } else {
            const std::size_t letter = letters.find(code);
            decoded += letter == std::string_view::npos ? code : controls[letter];
        }
    }
    return decoded.append(text);
}

} // namespace iosage::inline base
