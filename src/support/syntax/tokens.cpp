#include "support/syntax/tokens.h"

#include "base/limits.h"
#include "base/text.h"

namespace iosage::syntax {
namespace {

class Lexer {
public:
    Lexer(std::string_view text, Language language)
        : text_(text), language_(language), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

    std::vector<Token> run() {
        while (at_ < text_.size()) {
            if (!skip_comment() && !skip_space()) {
                take_token();
            }
        }
        end_statement();
        return std::move(tokens_);
    }

private:
    [[nodiscard]] bool sees(std::string_view start) const { return text_.substr(at_).starts_with(start); }
    [[nodiscard]] bool is_fortran() const { return language_ == Language::fortran; }
    void go_to(std::string_view end) { at_ = std::min(text_.find(end, at_), text_.size()); }
    void go_past(std::string_view end) {
        go_to(end);
        at_ = std::min(at_ + end.size(), text_.size());
    }

    /// In C a backslash continues even a comment.
    void go_to_line_end() {
        for (go_to("\n"); language_ == Language::c && at_ < text_.size() &&
                          (text_.substr(0, at_).ends_with('\\') || text_.substr(0, at_).ends_with("\\\r"));
             go_to("\n")) {
            ++at_;
        }
    }

    bool skip_comment() {
        const std::size_t begin = at_;
        if (sees(language_ == Language::c ? "//" : (is_fortran() ? "!" : "#"))) {
            go_to_line_end();
        } else if (language_ == Language::c && sees("/*")) {
            at_ += 2;
            go_past("*/");
        }
        return at_ != begin;
    }

    void end_statement() {
        if (is_fortran() && !is_continued_ && !tokens_.empty() && tokens_.back().text != ";") {
            tokens_.push_back({Token::Kind::sign, ";", tokens_.back().end, tokens_.back().end});
        }
    }

    bool skip_space() {
        const char next = text_[at_];
        if (next == '\n') {
            end_statement();
        }
        const bool continues = is_fortran() && next == '&';
        is_continued_ = is_continued_ || continues;
        const bool skips = continues || is_blank(next) || next == '\f';
        at_ += skips ? 1 : 0;
        return skips;
    }

    void take_string() {
        const char quote = text_[at_];
        for (++at_; at_ < text_.size() && text_[at_] != quote && (text_[at_] != '\n' || language_ != Language::c);) {
            at_ += text_[at_] == '\\' && !is_fortran() ? 2U : 1U;
        }
        at_ = std::min(at_ + 1, text_.size());
    }

    [[nodiscard]] bool continues_word(bool is_number) const {
        const char next = text_[at_];
        return is_word_byte(next) || next == '_' || (next == '.' && (is_number || language_ == Language::r)) ||
               (next == '\'' && is_number && language_ == Language::c);
    }

    Token::Kind take_word() {
        const std::size_t begin = at_;
        const bool is_number = is_digit(text_[at_]);
        while (at_ < text_.size() && (continues_word(is_number) || (sees("::") && !is_fortran()))) {
            at_ += sees("::") ? 2U : 1U;
        }
        if (language_ == Language::c && sees("\"") && is_among(text_.substr(begin, at_ - begin), "R LR uR UR u8R")) {
            const std::size_t open = at_ + 1;
            go_to("(");
            go_past(")" + std::string(text_.substr(open, at_ - open)) + '"');
            return Token::Kind::literal;
        }
        return is_number ? Token::Kind::literal : Token::Kind::name;
    }

    void take_sign() {
        for (const std::string_view sign : {"...", "<<=", ">>=", "<<", ">>", "->", "==", "!=", "<=", ">=", "+=",
                                            "-=",  "*=",  "/=",  "|=", "&=", "++", "--", "&&", "||", "::", "=>"}) {
            if (sees(sign)) {
                at_ += sign.size();
                return;
            }
        }
        ++at_;
    }

    void take_token() {
        Token token{.text = "", .begin = at_};
        if (sees("#")) {
            token.kind = Token::Kind::directive;
            go_to_line_end();
        } else if (is_quote(text_[at_]) || (language_ == Language::r && sees("`"))) {
            token.kind = Token::Kind::literal;
            take_string();
        } else if (is_word_byte(text_[at_]) || sees("_")) {
            token.kind = take_word();
        } else {
            take_sign();
        }
        token.end = at_;
        token.text = text_.substr(token.begin, at_ - token.begin);
        if (is_fortran() && token.kind == Token::Kind::name) {
            token.text = lower_case(token.text);
        }
        is_continued_ = false;
        tokens_.push_back(std::move(token));
    }

    std::string_view text_;
    Language language_;
    std::size_t at_;
    bool is_continued_ = false;
    std::vector<Token> tokens_;
};

} // namespace

std::optional<std::vector<Token>> tokens_of(std::string_view text, Language language) {
    constexpr std::string_view opening = "([{";
    constexpr std::string_view closing = ")]}";
    std::vector<Token> tokens = Lexer(text, language).run();
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        Token& token = tokens[index];
        if (contains(opening, token.text)) {
            open.push_back(index);
        } else if (contains(closing, token.text)) {
            if (open.empty() || opening.find(tokens[open.back()].text) != closing.find(token.text)) {
                return std::nullopt;
            }
            token.partner = open.back();
            tokens[open.back()].partner = index;
            open.pop_back();
        }
        if (open.size() > limits::document_depth) {
            return std::nullopt;
        }
    }
    return open.empty() ? std::optional(std::move(tokens)) : std::nullopt;
}

} // namespace iosage::syntax
