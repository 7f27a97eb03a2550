#include "support/jobfiles/script.h"

namespace iosage::jobfiles {
namespace {

class LammpsScanner {
public:
    explicit LammpsScanner(std::string_view text) : in_(text) {}

    Script scan() {
        for (; !in_.done(); in_.skip_line()) {
            script_.gaps.push_back({in_.at(), 0});
            scan_command();
        }
        script_.gaps.push_back({in_.at(), 0});
        return std::move(script_);
    }

private:
    /// An & that is the last visible character of a line joins it to the next, even in a comment.
    bool take_continuation() {
        Cursor ahead = in_;
        if (!ahead.take("&")) {
            return false;
        }
        ahead.skip_spaces();
        if (!ahead.at_line_end()) {
            return false;
        }
        ahead.skip_line();
        if (ahead.done()) {
            note_fault(in_.at(), "no line follows the &");
        }
        in_ = ahead;
        return true;
    }

    void scan_command() {
        std::vector<Word> words;
        bool is_in_comment = false;
        while (!in_.at_line_end()) {
            is_in_comment = is_in_comment || in_.peek() == '#';
            if (take_continuation()) {
                continue;
            }
            if (is_in_comment || is_blank(in_.peek())) {
                in_.advance();
            } else {
                words.push_back(is_quote(in_.peek()) ? take_quoted_word() : take_word());
            }
        }
        if (!words.empty()) {
            const std::size_t begin = words.front().begin;
            const std::size_t end = words.back().end;
            script_.steps.push_back({.command = {.words = std::move(words), .begin = begin, .end = end}});
        }
    }

    Word take_quoted_word() {
        Word word{"", in_.at(), 0};
        const std::string fence(in_.sees(R"(""")") ? 3 : 1, in_.peek());
        in_.advance(fence.size());
        while (!in_.sees(fence) && !(fence.size() == 1 ? in_.at_line_end() : in_.done())) {
            if (!take_continuation()) {
                word.text += in_.peek();
                in_.advance();
            }
        }
        if (!in_.take(fence)) {
            note_fault(word.begin, "a quote is not closed");
        }
        word.end = in_.at();
        return word;
    }

    /// A formula, as in $(a + b), is replaced before the line is split into words.
    Word take_word() {
        Word word{"", in_.at(), in_.at()};
        std::size_t open = 0;
        while (!in_.at_line_end() && in_.peek() != '#' && (open > 0 || !is_blank(in_.peek()))) {
            if (take_continuation()) {
                continue;
            }
            open += in_.peek() == '(' && (open > 0 || word.text.ends_with('$')) ? 1U : 0U;
            open -= in_.peek() == ')' && open > 0 ? 1U : 0U;
            word.text += in_.peek();
            in_.advance();
            word.end = in_.at();
        }
        return word;
    }

    void note_fault(std::size_t offset, const char* cause) {
        if (!script_.fault) {
            script_.fault = Fault{offset, cause};
        }
    }

    Cursor in_;
    Script script_;
};

} // namespace

Script scan_lammps(std::string_view text) {
    return LammpsScanner(text).scan();
}

} // namespace iosage::jobfiles
