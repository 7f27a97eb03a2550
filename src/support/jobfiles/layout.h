#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

constexpr bool is_space(char c) {
    return c == ' ' || c == '\t';
}
constexpr bool is_one_of(char c, std::string_view set) {
    return set.find(c) != std::string_view::npos;
}
constexpr std::string_view slice(std::string_view text, std::size_t begin, std::size_t end) {
    return text.substr(begin, end - begin);
}

/// The offset after any byte-order mark, which belongs to no line.
std::size_t content_start(std::string_view text);

/// These describe the line that holds `offset`. Its end is before "\n" or "\r\n".
std::size_t line_start(std::string_view text, std::size_t offset);
std::size_t line_end(std::string_view text, std::size_t offset);
std::size_t next_line(std::string_view text, std::size_t offset);
std::string indentation(std::string_view text, std::size_t offset);
bool is_first_on_line(std::string_view text, std::size_t offset);

/// The lines of a text, each with its ending.
std::vector<std::string_view> lines_of(std::string_view text);

/// Inserts lines, which "\n" separates, at the start of a line or the end of the text.
/// They get the text's line ending, and a text without a final newline stays so.
TextEdit insert_lines(std::string_view text, std::size_t offset, std::string_view lines);

/// Removes a range, and its lines too if nothing else stands on them.
TextEdit remove_range(std::string_view text, std::size_t begin, std::size_t end);

/// `line_at` for many offsets of one text.
class LineIndex {
public:
    explicit LineIndex(std::string_view text);
    [[nodiscard]] std::size_t line_at(std::size_t offset) const;

private:
    std::vector<std::size_t> newlines_;
};

} // namespace iosage::jobfiles
