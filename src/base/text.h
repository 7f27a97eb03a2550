#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}
/// As in the name of a variable.
constexpr bool is_name_character(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}
/// Bytes beyond ASCII count as letters, so that a word in any script stays whole.
constexpr bool is_word_byte(char c) {
    return is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) > 127;
}
constexpr bool is_quote(char c) {
    return c == '"' || c == '\'';
}
constexpr bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool contains(std::string_view text, std::string_view part);
/// Whether `word` is in a list that is separated by blanks.
bool is_among(std::string_view word, std::string_view list);

/// Splits at every separator, keeping empty fields.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Splits at runs of white space.
std::vector<std::string_view> split_words(std::string_view text);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// What follows the last slash.
std::string_view base_name(std::string_view path);

/// These accept a number that fills the whole text, apart from surrounding blanks.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<std::uint64_t> parse_unsigned(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// The fewest characters to insert, delete or replace, for spotting typing errors.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// Breaks text at blanks into lines of at most `width` characters, where its words allow.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// A key to sort by, with each number's length before it, so that c9 sorts before c10.
inline std::string in_natural_order(std::string_view name) {
    std::string key;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (is_digit(name[at]) && (at == 0 || !is_digit(name[at - 1]))) {
            key += {'0', static_cast<char>(std::min(name.find_first_not_of("0123456789", at), name.size()) - at)};
        }
        key += name[at];
    }
    return key;
}

/// Resolves the backslash escapes of JSON, TOML and the shell's $'...'. Other bytes pass unchecked, and an escape that
/// names no character becomes U+FFFD.
std::string decode_escapes(std::string_view text);

} // namespace iosage::inline base
