#pragma once

#include <functional>
#include <optional>

#include "support/jobfiles/commands.h"
#include "support/jobfiles/cursor.h"

namespace iosage::jobfiles {

/// The words, redirections and line ends of a shell script. It takes "\r\n" for a line end, though bash does not.
class ShellLexer : public Cursor {
public:
    /// `skip_commands` moves the lexer over the commands of a $(...), up to the closing parenthesis.
    ShellLexer(std::string_view text, std::function<void()> skip_commands)
        : Cursor(text), skip_commands_(std::move(skip_commands)) {}

    /// Skips blanks, continued lines and a comment, but not the newline.
    void skip_gap();
    /// Also skips the here-documents that start after it.
    bool take_newline();

    [[nodiscard]] bool at_word() const;
    /// The next word as it is written, if it is short enough to be a reserved one.
    [[nodiscard]] std::string_view short_word() const;
    Word take_word();
    bool take_redirection();
    /// From an opening parenthesis to after its partner, for arithmetic, arrays and patterns.
    void skip_parentheses();

    /// Runs `action` one level deeper, or skips the rest of the text if that is too deep.
    void nest(const std::function<void()>& action);
    void note_fault(std::size_t offset, std::string_view cause);
    [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }

private:
    bool take_continuation() { return take("\\\n") || take("\\\r\n"); }
    void take_part(std::string& text);
    void take_double_quoted(std::string& text);
    void take_single_quoted(std::string& text, bool has_escapes);
    bool skip_expansion();
    void skip_substitution();
    void skip_parameter();

    std::function<void()> skip_commands_;
    struct HereDocument {
        Word delimiter;
        bool strips_tabs;
    };
    std::vector<HereDocument> here_documents_;
    std::optional<Fault> fault_;
    std::size_t depth_ = 0;
};

} // namespace iosage::jobfiles
