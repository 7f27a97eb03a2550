#include "support/jobfiles/values.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/jobfiles/cursor.h"
#include "support/jobfiles/settings.h"

namespace iosage::jobfiles {
namespace {

bool is_control_byte(char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '\x7F';
}

} // namespace

bool is_quoted(std::string_view text) {
    return text.size() >= 2 && is_quote(text.front()) && text.back() == text.front();
}

std::string_view without_quotes(std::string_view text) {
    return is_quoted(text) ? text.substr(1, text.size() - 2) : text;
}

std::optional<bool> truth_of(std::string_view text) {
    const std::string word = lower_case(text);
    if (is_among(word, "true .true. t .t. yes on")) {
        return true;
    }
    return is_among(word, "false .false. f .f. no off") ? std::optional(false) : std::nullopt;
}

std::optional<double> number_of(std::string_view text) {
    std::string digits = lower_case(text);
    std::ranges::replace(digits, 'd', 'e');
    return digits.find_first_not_of("0123456789+-.e") == std::string::npos ? parse_real(digits) : std::nullopt;
}

bool same_value(std::string_view a, std::string_view b) {
    a = without_quotes(trim(a));
    b = without_quotes(trim(b));
    if (parse_integer(a) && parse_integer(b)) {
        return parse_integer(a) == parse_integer(b);
    }
    return lower_case(a) == lower_case(b) || (truth_of(a) && truth_of(a) == truth_of(b)) ||
           (number_of(a) && number_of(a) == number_of(b));
}

std::string quote_by_doubling(std::string_view text, char quote) {
    std::string quoted(1, quote);
    for (const char c : text) {
        quoted.append(c == quote ? 2 : 1, c);
    }
    return quoted + quote;
}

std::string unquote_doubled(std::string_view quoted) {
    if (!is_quoted(quoted)) {
        return std::string(quoted);
    }
    std::string text;
    for (std::size_t at = 1; at + 1 < quoted.size(); at += quoted[at] == quoted.front() ? 2U : 1U) {
        text += quoted[at];
    }
    return text;
}

bool has_control_character(std::string_view text) {
    return std::ranges::any_of(text, is_control_byte);
}

std::string quote_with_escapes(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (is_control_byte(c)) {
            quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
        }
    }
    return quoted + '"';
}

bool is_bare_literal(std::string_view text) {
    Cursor in(text);
    in.move_to(text.starts_with('-') ? 1 : 0);
    const std::string_view whole = in.take_while(is_digit);
    bool is_number = whole.size() == 1 || (whole.size() > 1 && whole[0] != '0');
    if (in.take(".")) {
        is_number = is_number && !in.take_while(is_digit).empty();
    }
    if (in.take("e") || in.take("E")) {
        in.advance(is_one_of(in.peek(), "+-") ? 1 : 0);
        is_number = is_number && !in.take_while(is_digit).empty();
    }
    return (is_number && in.done()) || text == "true" || text == "false";
}

std::optional<std::string> bare_form(std::string_view value, std::string_view old) {
    // A single letter is a truth value only to Fortran.
    if (const auto truth = truth_of(value); truth && old.size() > 1 && truth_of(old)) {
        return *truth ? "true" : "false";
    }
    if (is_bare_literal(value) && !(is_quoted(old) && is_bare_literal(without_quotes(old)))) {
        return std::string(value);
    }
    return std::nullopt;
}

} // namespace iosage::jobfiles
