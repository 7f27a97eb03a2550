#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/stream.h"

namespace iosage::inline base {

/// Reads text as people save it: UTF-8 or UTF-16, with or without a byte-order mark, and with
/// LF, CRLF or CR line ends. Lines come out in UTF-8 without their ends.
class LineReader {
public:
    LineReader(Stream& source, std::string name) : source_(source), name_(std::move(name)) {}

    /// The line stays valid until the next call.
    std::optional<std::string_view> next();

    [[nodiscard]] std::size_t line_number() const { return line_number_; }
    /// False if the last line returned ran into the end of the text.
    [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }

private:
    enum class Encoding { unknown, utf8, utf16_little, utf16_big };

    bool fill();
    void append_utf16(std::string_view bytes);

    Stream& source_;
    std::string name_;
    Encoding encoding_ = Encoding::unknown;
    std::string text_;
    std::size_t position_ = 0;
    std::size_t line_number_ = 0;
    char32_t high_surrogate_ = 0;
    bool after_carriage_return_ = false;
    bool line_was_ended_ = true;
};

/// A whole text through a LineReader: UTF-8, every line ended by LF.
std::string normalise_text(std::string_view bytes, const std::string& name);

} // namespace iosage::inline base
