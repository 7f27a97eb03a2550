#include "support/jobfiles/shell_lexer.h"

#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

constexpr std::string_view word_ends = " \t\r\n;&|<>()";

} // namespace

void ShellLexer::skip_gap() {
    do {
        take_while([](char c) { return is_space(c) || c == '\r'; });
    } while (take_continuation());
    if (peek() == '#') {
        take_until("\n");
    }
}

bool ShellLexer::take_newline() {
    if (!take("\n")) {
        return false;
    }
    for (const auto& [delimiter, strips_tabs] : std::exchange(here_documents_, {})) {
        bool is_closed = false;
        for (; !done() && !is_closed; skip_line()) {
            while (strips_tabs && take("\t")) {
            }
            is_closed = slice(text(), at(), line_end(text(), at())) == delimiter.text;
        }
        if (!is_closed) {
            note_fault(delimiter.begin, "the here-document is not closed");
        }
    }
    return true;
}

bool ShellLexer::at_word() const {
    return !done() && (!is_one_of(peek(), word_ends) || sees("<(") || sees(">("));
}

std::string_view ShellLexer::short_word() const {
    const std::string_view start = text().substr(at(), sizeof "function");
    return start.substr(0, start.find_first_of(word_ends));
}

Word ShellLexer::take_word() {
    Word word{"", at(), at()};
    while (!done()) {
        const std::size_t begin = at();
        if (take_continuation()) {
            continue;
        }
        if (sees("<(") || sees(">(")) {
            skip_substitution();
            word.text += since(begin);
        } else if (peek() == '(' && begin > word.begin && is_one_of(text()[begin - 1], "=?*+@!")) {
            skip_parentheses();
            word.text += since(begin);
        } else if (at_word()) {
            take_part(word.text);
        } else {
            break;
        }
        word.end = at();
    }
    return word;
}

void ShellLexer::take_part(std::string& text) {
    const std::size_t begin = at();
    if (peek() == '"') {
        take_double_quoted(text);
    } else if (peek() == '\'' || sees("$'")) {
        take_single_quoted(text, take("$"));
    } else if (skip_expansion()) {
        text += since(begin);
    } else {
        advance(peek() == '\\' ? 2 : 1);
        text += since(at() - 1);
    }
}

void ShellLexer::take_single_quoted(std::string& text, bool has_escapes) {
    const std::size_t begin = at();
    if (!skip_quoted(has_escapes)) {
        note_fault(begin, "a quote is not closed");
    }
    const std::string_view content = without_quotes(since(begin));
    text += has_escapes ? decode_escapes(content) : std::string(content);
}

void ShellLexer::take_double_quoted(std::string& text) {
    const std::size_t open = at();
    for (advance(); !done() && peek() != '"';) {
        const std::size_t begin = at();
        if (skip_expansion()) {
            text += since(begin);
        } else if (!take_continuation()) {
            advance(peek() == '\\' && is_one_of(peek(1), "$`\"\\") ? 2 : 1);
            text += since(at() - 1);
        }
    }
    if (!take("\"")) {
        note_fault(open, "a quote is not closed");
    }
}

bool ShellLexer::skip_expansion() {
    const std::size_t begin = at();
    if (sees("$((")) {
        advance();
        skip_parentheses();
    } else if (sees("$(")) {
        skip_substitution();
    } else if (sees("${")) {
        nest([&] { skip_parameter(); });
    } else if (peek() == '`' && !skip_quoted(true)) {
        note_fault(begin, "a backquote is not closed");
    }
    return at() != begin || take("$$");
}

void ShellLexer::skip_substitution() {
    const std::size_t begin = at();
    advance(2);
    // Here-documents of the enclosing command start after the line on which the substitution ends.
    std::vector<HereDocument> outer = std::exchange(here_documents_, {});
    nest(skip_commands_);
    here_documents_ = std::move(outer);
    if (!take(")")) {
        note_fault(begin, "a parenthesis is not closed");
    }
}

void ShellLexer::skip_parameter() {
    const std::size_t begin = at();
    std::string ignored;
    for (advance(2); !done() && peek() != '}';) {
        take_part(ignored);
    }
    if (!take("}")) {
        note_fault(begin, "${ is not closed");
    }
}

void ShellLexer::skip_parentheses() {
    const std::size_t begin = at();
    std::size_t open = 0;
    nest([&] {
        std::string ignored;
        do {
            open += peek() == '(' ? 1U : 0U;
            open -= peek() == ')' ? 1U : 0U;
            if (peek() == '#' && is_blank(text()[at() - 1])) {
                take_until("\n");
            } else {
                take_part(ignored);
            }
        } while (open > 0 && !done());
    });
    if (open > 0) {
        note_fault(begin, "a parenthesis is not closed");
    }
}

bool ShellLexer::take_redirection() {
    const std::size_t begin = at();
    const bool has_descriptor = !take_while(is_digit).empty();
    const bool at_arrow = is_one_of(peek(), "<>") && peek(1) != '(';
    if (!at_arrow && (has_descriptor || !sees("&>"))) {
        move_to(begin);
        return false;
    }
    const bool is_here_document = sees("<<") && !sees("<<<");
    const bool strips_tabs = sees("<<-");
    for (const char* sign : {"&>>", "<<<", "<<-", "&>", "<<", ">>", "<&", ">&", "<>", ">|", "<", ">"}) {
        if (take(sign)) {
            break;
        }
    }
    skip_gap();
    if (!at_word()) {
        note_fault(begin, "a redirection has no target");
    } else if (Word target = take_word(); is_here_document) {
        here_documents_.push_back({std::move(target), strips_tabs});
    }
    return true;
}

void ShellLexer::nest(const std::function<void()>& action) {
    if (depth_ == limits::document_depth) {
        note_fault(at(), "nested deeper than the limit of " + std::to_string(limits::document_depth) + " levels");
        move_to(text().size());
        return;
    }
    ++depth_;
    action();
    --depth_;
}

void ShellLexer::note_fault(std::size_t offset, std::string_view cause) {
    if (!fault_) {
        fault_ = Fault{offset, std::string(cause)};
    }
}

} // namespace iosage::jobfiles
