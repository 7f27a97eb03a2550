#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "support/jobfiles/layout.h"

namespace iosage::jobfiles {

/// Where a scanner found its first fault, and why.
struct Fault {
    std::size_t offset = 0;
    std::string cause;
};

/// A position in a text that cannot pass the end, where it reads NULs.
class Cursor {
public:
    explicit Cursor(std::string_view text) : text_(text), at_(content_start(text)) {}

    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] std::size_t at() const { return at_; }
    [[nodiscard]] bool done() const { return at_ == text_.size(); }
    [[nodiscard]] char peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
    }
    [[nodiscard]] bool sees(std::string_view start) const { return text_.substr(at_).starts_with(start); }
    [[nodiscard]] bool at_line_end() const { return done() || peek() == '\n' || sees("\r\n"); }
    [[nodiscard]] std::string_view since(std::size_t begin) const { return slice(text_, begin, at_); }

    void move_to(std::size_t offset) { at_ = std::min(offset, text_.size()); }
    void advance(std::size_t count = 1) { move_to(at_ + count); }
    bool take(std::string_view start) {
        const bool found = sees(start);
        advance(found ? start.size() : 0);
        return found;
    }
    std::string_view take_while(bool (*accepts)(char)) {
        const std::size_t begin = at_;
        while (!done() && accepts(peek())) {
            ++at_;
        }
        return since(begin);
    }
    std::string_view take_until(std::string_view stops) {
        const std::size_t begin = at_;
        move_to(text_.find_first_of(stops, at_));
        return since(begin);
    }
    /// Moves to the end of the text if `end` never comes.
    bool skip_past(std::string_view end) {
        move_to(text_.find(end, at_));
        return take(end);
    }
    /// From an opening quote to after the closing one, which a backslash may escape.
    bool skip_quoted(bool has_escapes) {
        const char quote = peek();
        for (advance(); !done(); advance(has_escapes && peek() == '\\' ? 2 : 1)) {
            if (peek() == quote) {
                advance();
                return true;
            }
        }
        return false;
    }
    void skip_spaces() { take_while(is_space); }
    void skip_blanks() { take_while(is_blank); }
    void skip_line() { move_to(next_line(text_, at_)); }
    void skip_blanks_and_comments(std::string_view comment_start) {
        for (skip_blanks(); sees(comment_start); skip_blanks()) {
            skip_line();
        }
    }

private:
    std::string_view text_;
    std::size_t at_;
};

} // namespace iosage::jobfiles
