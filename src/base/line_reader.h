#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text_stream.h"

namespace iosage::inline base {

/// The lines of a TextStream, without their ends, which may be LF, CRLF or CR.
class LineReader {
public:
    LineReader(Stream& source, std::string name) : source_(source), name_(std::move(name)) {}

    /// The line stays valid until the next call.
    std::optional<std::string_view> next();

    [[nodiscard]] std::size_t line_number() const { return line_number_; }
    /// False if the last line returned ran into the end of the text.
    [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }

private:
    bool fill();

    TextStream source_;
    std::string name_;
    std::string text_;
    std::size_t position_ = 0;
    std::size_t line_number_ = 0;
    bool after_carriage_return_ = false;
    bool line_was_ended_ = true;
};

/// A whole text through a LineReader: UTF-8, every line ended by LF.
std::string normalise_text(std::string_view bytes, const std::string& name);

} // namespace iosage::inline base
