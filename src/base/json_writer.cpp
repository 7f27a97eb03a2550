#include "base/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/unicode.h"

namespace iosage::inline base {
namespace {

bool needs_no_escape(char c) {
    static constexpr auto table = [] {
        std::array<bool, 256> plain{};
        for (std::size_t code = ' '; code <= '~'; ++code) {
            plain[code] = code != '"' && code != '\\';
        }
        return plain;
    }();
    return table[static_cast<unsigned char>(c)];
}

/// Appends the first character of `text` and returns its length.
std::size_t append_escaped(std::string& out, std::string_view text) {
    const Character next = decode_utf8(text);
    if (next.length == 0) {
        append_utf8(out, U'\uFFFD');
        return 1;
    }
    if (next.code == '"' || next.code == '\\') {
        out.append({'\\', text[0]});
    } else if (next.code == '\n') {
        out += "\\n";
    } else if (is_control(next.code)) {
        out += fmt::format("\\u{:04x}", static_cast<unsigned>(next.code));
    } else {
        out += text.substr(0, next.length);
    }
    return next.length;
}

using Digits = std::array<char, 32>;

template <class Number> std::string_view digits_of(Number number, Digits& digits) {
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

} // namespace

void JsonWriter::break_line() {
    out_ += '\n';
    out_.append(static_cast<std::size_t>(depth_) * 2, ' ');
}

void JsonWriter::separate() {
    if (!value_is_due_) {
        if (!container_is_empty_) {
            out_ += ',';
        }
        if (depth_ <= one_line_from_) {
            break_line();
        } else if (!container_is_empty_) {
            out_ += ' ';
        }
    }
    value_is_due_ = false;
    container_is_empty_ = false;
}

JsonWriter& JsonWriter::begin(char bracket, Layout layout) {
    separate();
    out_ += bracket;
    if (layout == Layout::one_line) {
        one_line_from_ = std::min(one_line_from_, depth_);
    }
    ++depth_;
    container_is_empty_ = true;
    return *this;
}

JsonWriter& JsonWriter::end(char bracket) {
    --depth_;
    if (depth_ == one_line_from_) {
        one_line_from_ = never;
    } else if (depth_ < one_line_from_ && !container_is_empty_) {
        break_line();
    }
    out_ += bracket;
    container_is_empty_ = false;
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    out_ += ':';
    out_ += ' ';
    value_is_due_ = true;
    return *this;
}

JsonWriter& JsonWriter::token(std::string_view text) {
    separate();
    out_ += text;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    separate();
    out_ += '"';
    while (!text.empty()) {
        const std::string_view plain(
            text.begin(), std::find_if_not(text.begin(), text.end(), [](char c) { return needs_no_escape(c); }));
        out_ += plain;
        text.remove_prefix(plain.size());
        if (!text.empty()) {
            text.remove_prefix(append_escaped(out_, text));
        }
    }
    out_ += '"';
    return *this;
}

JsonWriter& JsonWriter::value(double number) {
    // Whole numbers are written in full: the shortest form of a byte count can be "1e+06".
    if (std::abs(number) < 9e18 && number == std::floor(number)) {
        return signed_value(static_cast<std::int64_t>(number));
    }
    Digits digits;
    return std::isfinite(number) ? token(digits_of(number, digits)) : null();
}

JsonWriter& JsonWriter::value(float number) {
    Digits digits;
    return std::isfinite(number) ? token(digits_of(number, digits)) : null();
}

JsonWriter& JsonWriter::signed_value(std::int64_t number) {
    Digits digits;
    return token(digits_of(number, digits));
}

JsonWriter& JsonWriter::unsigned_value(std::uint64_t number) {
    Digits digits;
    return token(digits_of(number, digits));
}

} // namespace iosage::inline base
