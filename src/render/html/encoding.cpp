#include "render/html/encoding.h"

#include <algorithm>
#include <cmath>

#include "base/unicode.h"

namespace iosage::html {

std::string shortened(std::string_view text, std::size_t most_bytes) {
    std::string whole = printable(text);
    if (whole.size() <= most_bytes) {
        return whole;
    }
    const auto character_start = [&](std::size_t at) {
        while (at < whole.size() && decode_utf8(std::string_view(whole).substr(at)).length == 0) {
            ++at;
        }
        return at;
    };
    constexpr std::size_t longest_character = 4;
    const std::size_t half = most_bytes / 2;
    return whole.substr(0, character_start(half - std::min(half, longest_character))) + "…" +
           whole.substr(character_start(whole.size() - half));
}

std::string escaped(std::string_view text) {
    constexpr std::size_t longest_path = 4096;
    std::string result;
    for (const char c : shortened(text, longest_path)) {
        switch (c) {
        case '<':
            result += "&lt;";
            break;
        case '>':
            result += "&gt;";
            break;
        case '&':
            result += "&amp;";
            break;
        case '"':
            result += "&quot;";
            break;
        default:
            result += c;
        }
    }
    return result;
}

std::string for_script_element(std::string_view json) {
    std::string result;
    result.reserve(json.size());
    bool in_string = false;
    bool after_backslash = false;
    for (const char c : json) {
        if (c == '<') {
            result += "\\u003c";
        } else if (c != ' ' || in_string) {
            result += c;
        }
        in_string = in_string != (c == '"' && !after_backslash);
        after_backslash = c == '\\' && !after_backslash;
    }
    return result;
}

void append_base64(std::string& out, std::size_t number, int digits) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (int digit = digits - 1; digit >= 0; --digit) {
        out += alphabet[(number >> (6 * digit)) % alphabet.size()];
    }
}

std::string packed(std::span<const double> amounts) {
    constexpr double steps_per_doubling = 2048;
    constexpr double lowest_exponent = -64;
    constexpr double highest_code = 64 * 64 * 64 - 1;
    std::string result;
    for (const double amount : amounts) {
        const double code =
            amount > 0
                ? std::clamp(std::round((std::log2(amount) - lowest_exponent) * steps_per_doubling), 1.0, highest_code)
                : 0;
        append_base64(result, static_cast<std::size_t>(code), 3);
    }
    return result;
}

} // namespace iosage::html
