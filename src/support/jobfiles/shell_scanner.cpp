#include "support/jobfiles/script.h"
#include "support/jobfiles/shell_lexer.h"

namespace iosage::jobfiles {
namespace {

/// Follows the grammar of POSIX sh, with bash's additions. After a fault it goes on, for what can still be read.
class ShellScanner {
public:
    explicit ShellScanner(std::string_view text) : in_(text, [this] { skip_substituted_commands(); }) {}

    Script scan() {
        script_.gaps.push_back({in_.at(), 0});
        for (scan_list(); !in_.done(); scan_list()) {
            const std::size_t length = std::max<std::size_t>(in_.short_word().size(), 1);
            in_.note_fault(in_.at(), "unexpected " + std::string(in_.text().substr(in_.at(), length)));
            in_.advance(length);
        }
        script_.gaps.push_back({in_.at(), 0});
        script_.fault = in_.fault();
        return std::move(script_);
    }

private:
    bool take_keyword(std::string_view keyword) {
        in_.skip_gap();
        return in_.short_word() == keyword && in_.take(keyword);
    }

    void expect(std::string_view keyword, std::size_t opening) {
        if (!(keyword == ")" ? in_.take(keyword) : take_keyword(keyword))) {
            in_.note_fault(opening, "what starts here lacks its " + std::string(keyword));
        }
    }

    void skip_lines() {
        do {
            in_.skip_gap();
        } while (in_.take_newline());
    }

    [[nodiscard]] bool at_branch_end() const { return in_.sees(";;") || in_.sees(";&"); }
    [[nodiscard]] bool at_list_end() const {
        const std::string_view word = in_.short_word();
        return in_.done() || in_.peek() == ')' || at_branch_end() || word == "then" || word == "elif" ||
               word == "else" || word == "fi" || word == "do" || word == "done" || word == "esac" || word == "}";
    }

    /// Returns whether the list has a command.
    bool scan_list() {
        bool has_command = false;
        for (in_.skip_gap(); !at_list_end(); in_.skip_gap()) {
            if (!in_.take_newline()) {
                scan_chain();
                has_command = true;
            } else if (script_.blocks[block_].kind != Block::Kind::condition) {
                // A condition takes no lines: its last command decides it.
                script_.gaps.push_back({in_.at(), block_});
            }
        }
        return has_command;
    }

    void within(Block::Kind kind, std::size_t choice, const std::function<void()>& action) {
        const std::size_t outer = block_;
        block_ = script_.blocks.size();
        script_.blocks.push_back({kind, outer, choice, ""});
        in_.nest(action);
        block_ = outer;
    }

    void scan_block(Block::Kind kind, std::size_t opening) {
        within(kind, opening, [&] {
            if (!scan_list()) {
                in_.note_fault(in_.at(), "a command must come before this");
            }
        });
    }

    void skip_substituted_commands() {
        const std::size_t steps = script_.steps.size();
        const std::size_t gaps = script_.gaps.size();
        scan_list();
        script_.steps.resize(steps);
        script_.gaps.resize(gaps);
    }

    void mark_as_apart(std::size_t first_step) {
        for (std::size_t at = first_step; at < script_.steps.size(); ++at) {
            script_.steps[at].runs_apart = script_.steps[at].runs_apart || script_.steps[at].block == block_;
        }
    }

    void scan_chain() {
        const std::size_t first_step = script_.steps.size();
        Step place{.block = block_, .chain = in_.at()};
        scan_pipeline(place);
        for (place.follows_in_chain = true; in_.take("&&") || in_.take("||");) {
            skip_lines();
            scan_pipeline(place);
        }
        if (in_.take("&")) {
            mark_as_apart(first_step);
        } else if (!at_list_end() && !in_.take(";") && in_.peek() != '\n') {
            in_.note_fault(in_.at(), "expected the end of the command");
            in_.take_until("\n");
        }
    }

    void scan_pipeline(const Step& place) {
        const std::size_t first_step = script_.steps.size();
        bool is_piped = false;
        for (scan_command(place); !in_.sees("||") && (in_.take("|&") || in_.take("|")); scan_command(place)) {
            is_piped = true;
            skip_lines();
        }
        if (is_piped) {
            mark_as_apart(first_step);
        }
    }

    void scan_command(const Step& place) {
        while (take_keyword("!")) {
        }
        const std::size_t begin = in_.at();
        if (take_keyword("time")) {
            take_keyword("-p");
        }
        if (scan_compound(place)) {
            do {
                in_.skip_gap();
            } while (in_.take_redirection());
        } else {
            in_.move_to(begin);
            scan_simple_command(place);
        }
    }

    bool scan_compound(const Step& place) {
        in_.skip_gap();
        const std::size_t begin = in_.at();
        if (in_.sees("((")) {
            in_.skip_parentheses();
        } else if (in_.take("(")) {
            scan_block(Block::Kind::subshell, begin);
            expect(")", begin);
        } else if (take_keyword("{")) {
            scan_block(Block::Kind::group, begin);
            expect("}", begin);
        } else if (take_keyword("if")) {
            scan_if(begin);
        } else if (take_keyword("while") || take_keyword("until")) {
            scan_block(Block::Kind::condition, begin);
            scan_loop_body(begin);
        } else if (take_keyword("for") || take_keyword("select")) {
            scan_for(place, begin);
        } else if (take_keyword("case")) {
            scan_case(begin);
        } else if (take_keyword("[[")) {
            skip_test(begin);
        } else if (take_keyword("function")) {
            in_.skip_gap();
            scan_function(in_.take_word());
        }
        return in_.at() != begin;
    }

    void scan_if(std::size_t begin) {
        do {
            scan_block(Block::Kind::condition, begin);
            expect("then", begin);
            scan_block(Block::Kind::branch, begin);
        } while (take_keyword("elif"));
        if (take_keyword("else")) {
            scan_block(Block::Kind::branch, begin);
        }
        expect("fi", begin);
    }

    void scan_for(Step header, std::size_t begin) {
        in_.skip_gap();
        if (in_.sees("((")) {
            in_.skip_parentheses();
        } else {
            header.is_loop_header = true;
            header.command = {.words = {{"for", begin, begin}, in_.take_word()}, .begin = begin};
            script_.steps.push_back(std::move(header));
        }
        skip_lines();
        if (take_keyword("in")) {
            for (in_.skip_gap(); in_.at_word(); in_.skip_gap()) {
                in_.take_word();
            }
        }
        in_.take(";");
        skip_lines();
        scan_loop_body(begin);
    }

    void scan_loop_body(std::size_t begin) {
        const bool has_braces = take_keyword("{");
        if (!has_braces) {
            expect("do", begin);
        }
        scan_block(Block::Kind::loop, begin);
        expect(has_braces ? "}" : "done", begin);
    }

    void scan_case(std::size_t begin) {
        in_.skip_gap();
        in_.take_word();
        skip_lines();
        expect("in", begin);
        for (skip_lines(); !in_.done() && in_.short_word() != "esac"; skip_lines()) {
            in_.take("(");
            do {
                in_.skip_gap();
                in_.take_word();
                in_.skip_gap();
            } while (in_.take("|"));
            expect(")", in_.at());
            within(Block::Kind::branch, begin, [&] { scan_list(); });
            if (!in_.take(";;&") && !in_.take(";;") && !in_.take(";&")) {
                break;
            }
        }
        expect("esac", begin);
    }

    void skip_test(std::size_t begin) {
        for (skip_lines(); !in_.done() && in_.short_word() != "]]"; skip_lines()) {
            if (in_.at_word()) {
                in_.take_word();
            } else {
                in_.advance();
            }
        }
        expect("]]", begin);
    }

    void scan_function(const Word& name) {
        in_.skip_gap();
        if (in_.take("(")) {
            in_.skip_gap();
            expect(")", name.begin);
        }
        skip_lines();
        within(Block::Kind::function, name.begin, [&] {
            script_.blocks[block_].function_name = name.text;
            if (!scan_compound({.block = block_})) {
                in_.note_fault(name.begin, "the function has no body");
            }
        });
        do {
            in_.skip_gap();
        } while (in_.take_redirection());
    }

    void scan_simple_command(Step step) {
        ScriptCommand& command = step.command;
        command.begin = command.end = in_.at();
        for (bool goes_on = !at_list_end(); goes_on; in_.skip_gap()) {
            if (in_.take_redirection()) {
                command.end = in_.at();
            } else if ((goes_on = in_.at_word())) {
                Word word = in_.take_word();
                command.end = word.end;
                const bool assigns =
                    command.words.empty() && !assigned_name(slice(in_.text(), word.begin, word.end)).empty();
                (assigns ? command.assignments : command.words).push_back(std::move(word));
            }
        }
        if (command.words.size() == 1 && command.assignments.empty() && in_.peek() == '(') {
            scan_function(command.words[0]);
        } else if (command.end == command.begin) {
            in_.note_fault(std::min(command.begin, in_.text().size() - 1), "expected a command");
        } else if (!command.words.empty() || !command.assignments.empty()) {
            script_.steps.push_back(std::move(step));
        }
    }

    ShellLexer in_;
    Script script_;
    std::size_t block_ = 0;
};

} // namespace

Script scan_shell(std::string_view text) {
    return ShellScanner(text).scan();
}

} // namespace iosage::jobfiles
