#include "base/text.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/unicode.h"

namespace iosage::inline base {
namespace {

template <class Number> std::optional<Number> parse_number(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+')) {
        text.remove_prefix(1);
    }
    Number value{};
    const auto result = std::from_chars(text.begin(), text.end(), value);
    if (result.ec != std::errc{} || result.ptr != text.end()) {
        return std::nullopt;
    }
    return value;
}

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

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if (is_capital(c)) {
            c = static_cast<char>(c - 'A' + 'a');
        }
    }
    return result;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool is_among(std::string_view word, std::string_view list) {
    if (word.empty() || word.find(' ') != std::string_view::npos) {
        return false;
    }
    for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
            return true;
        }
    }
    return false;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> fields;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        fields.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    fields.push_back(text);
    return fields;
}

std::vector<std::string_view> split_words(std::string_view text) {
    std::vector<std::string_view> words;
    for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
        words.push_back(text.substr(0, text.find_first_of(" \t\r\n")));
    }
    return words;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string result;
    for (const std::string& part : parts) {
        if (&part != parts.data()) {
            result += separator;
        }
        result += part;
    }
    return result;
}

std::string_view base_name(std::string_view path) {
    // Several times faster than rfind, and called for every file of every log.
    const auto* slash = path.empty() ? nullptr : static_cast<const char*>(::memrchr(path.data(), '/', path.size()));
    return slash == nullptr ? path : path.substr(static_cast<std::size_t>(slash - path.data()) + 1);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    return parse_number<std::int64_t>(text);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
    return parse_number<std::uint64_t>(text);
}

std::optional<double> parse_real(std::string_view text) {
    // "nan" would pass every check of a range.
    const std::optional<double> value = parse_number<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char from : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at) {
            diagonal = std::exchange(row[at],
                                     std::min({row[at] + 1, row[at - 1] + 1, diagonal + (from == b[at - 1] ? 0 : 1)}));
        }
    }
    return row.back();
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
    std::vector<std::string> lines;
    std::size_t used = 0;
    for (const std::string_view word : split_words(text)) {
        const std::size_t length = display_width(word);
        if (lines.empty() || used + 1 + length > width) {
            lines.emplace_back(word);
            used = length;
        } else {
            lines.back().append(" ").append(word);
            used += 1 + length;
        }
    }
    return lines;
}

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
